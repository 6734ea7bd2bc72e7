"""The command line of bench/run."""

import argparse
import contextlib
import shlex
import shutil
import signal
import sys
import traceback
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from statistics import median

from bench import chart, crowd, history, partitions, records, report, session_python, starts
from bench.data import Data
from bench.engines import EARLIER, HEARTH, IMAGE, ROOT, TITLES, UNCONFINED, Engine
from bench.results import Check, Results, Samples
from bench.runner import Runner, progress
from bench.workloads import COLD, FIRST, NEXT, REPEATED

WORK = ROOT / "target" / "bench"
HOMES = WORK / "homes"
HOME = HOMES / "bench"


def main() -> int:
    options = _parser().parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    shutil.rmtree(WORK, ignore_errors=True)
    results = _measure(options)
    text = report.markdown(results, options.rows, shlex.join(["bench/run", *sys.argv[1:]]))
    print(text)
    (WORK / "results.md").write_text(text)
    (WORK / "results.svg").write_text(chart.svg(results))
    ours = [row[HEARTH] for row in results.samples.values() if HEARTH in row]
    ours += [step.samples for step in results.growth]
    if HEARTH in results.failed or any(samples.verdict for samples in ours):
        progress(f"Hearth did not answer every query. Its logs are under {WORK}")
        return 1
    if options.write:
        report.replace_results(ROOT / "docs" / "performance.md", text)
        shutil.copy(WORK / "results.svg", ROOT / "docs" / "performance.svg")
    return 0


def _measure(options: argparse.Namespace) -> Results:
    results = Results(options.engines)
    chosen = options.workloads
    with contextlib.ExitStack() as running:

        def engine(name: str, folder: str, confs: Sequence[str], checkout: Path = ROOT) -> Engine:
            made = Engine(name, WORK / folder, confs, checkout)
            running.callback(made.stop)
            return made

        engines = [engine(name, name, options.conf) for name in options.engines]
        earlier = [engine(EARLIER, EARLIER, (), options.earlier)] if options.earlier else []
        unconfined = []
        if options.confinement:
            confs = [*options.conf, "hearth.confinement.enabled=false"]
            unconfined = [engine(UNCONFINED, UNCONFINED, confs)]
        images = [engine(IMAGE, IMAGE, options.conf)] if options.image else []
        for one in engines + unconfined + images:
            if one.is_hearth:
                one.require_token(HOMES)
        for one in images:
            one.run_in(options.image)
        if "launch" in chosen:
            _launch(results, engines + images, earlier, options.rounds or 7)
        if "records" in chosen:
            keeping = engine(HEARTH, "keeping", [*options.conf, *records.UNREHEARSED])
            bare = engine(HEARTH, "bare", [*options.conf, *records.UNREHEARSED, *records.OFF])
            with _attempt(results, keeping):
                results.checks += records.measure(keeping, bare)
            keeping.stop()
            bare.stop()
        if "history" in chosen:
            common = [*options.conf, *records.UNREHEARSED]
            results.checks += history.measure(lambda name, own: engine(HEARTH, name, common + own))
        if set(chosen) - {"launch", "records", "history"}:
            _start(results, engines, COLD.name in chosen)
            runner = Runner(Data(HOME, options.rows), options.rounds)
            targets = earlier + unconfined if HEARTH in options.engines else []
            _repeat(results, engines, targets, chosen, runner)
            _singly(results, engines, options, runner)
    return results


@contextlib.contextmanager
def _attempt(results: Results, engine: Engine) -> Iterator[None]:
    """A step that fails must not cost a long run its other figures."""
    try:
        yield
    except Exception:
        progress(f"{TITLES[engine.name]} failed: {traceback.format_exc()}")
        results.failed.add(engine.name)


def _launch(results: Results, engines: list[Engine], earlier: list[Engine], rounds: int) -> None:
    times = starts.launches(engines + earlier, rounds)
    results.launches = {engine.name: own for engine, own in zip(engines, times, strict=False)}
    if earlier and HEARTH in results.launches:
        now, before = median(results.launches[HEARTH]), median(times[-1])
        target = f"≤ the earlier checkout's {before:,.0f} ms"
        results.checks.append(
            Check("From launch to ready", f"{now:,.0f} ms", target, now <= before)
        )


def _start(results: Results, engines: list[Engine], timed: bool) -> None:
    for engine in engines:
        progress(f"starting {TITLES[engine.name]}")
        if timed:
            found = Samples(verdict="fails"), Samples(verdict="fails")
            with _attempt(results, engine):
                found = starts.first_queries(engine)
            for workload, samples in zip((COLD, NEXT), found, strict=True):
                results.samples.setdefault(workload.name, {})[engine.name] = samples
        else:
            engine.start()
        engine.settle()


def _repeat(
    results: Results,
    engines: list[Engine],
    targets: list[Engine],
    chosen: list[str],
    runner: Runner,
) -> None:
    workloads = [each for each in REPEATED if each.name in chosen]
    if workloads:
        _start(results, targets, timed=False)
    for workload in workloads:
        if workload is FIRST:
            samples, results.leftovers = runner.first_and_leftovers(engines + targets)
            for engine in targets:
                results.leftovers.pop(engine.name, None)
        else:
            samples = runner.compare(workload, engines + targets)
        if before := samples.pop(EARLIER, None):
            results.checks.append(report.against_earlier(workload, samples[HEARTH], before))
        if free := samples.pop(UNCONFINED, None):
            results.checks.append(report.against_unconfined(workload, samples[HEARTH], free))
        results.samples[workload.name] = samples
    for engine in targets:
        engine.stop()


def _singly(
    results: Results, engines: list[Engine], options: argparse.Namespace, runner: Runner
) -> None:
    chosen = options.workloads
    for engine in engines:
        if "crowd" in chosen:
            with _attempt(results, engine):
                results.crowds[engine.name] = crowd.measure(engine)
                progress(f"{TITLES[engine.name]}: {results.crowds[engine.name]}")
            engine.settle()
        if engine.name == HEARTH and "scale" in chosen:
            results.growth = runner.scale(engine)
        if engine.name == HEARTH and "python" in chosen:
            for check in (session_python.build, session_python.preload):
                with _attempt(results, engine):
                    results.checks.append(check(engine))
        if engine.name == HEARTH and "partitions" in chosen:
            with _attempt(results, engine):
                results.checks += partitions.measure(
                    engine, HOME, options.partitions, options.rounds
                )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bench/run", description="Times whole queries on Hearth and on its peers."
    )
    workloads = ["launch", COLD.name, *(workload.name for workload in REPEATED)]
    workloads += ["crowd", "scale", "python", "partitions", "records", "history"]
    engines = [name for name in TITLES if name not in (EARLIER, UNCONFINED, IMAGE)]
    for flag, names in (("--engines", engines), ("--workloads", workloads)):
        parser.add_argument(
            flag, type=_some_of(names), default=names, help=f"some of {','.join(names)}"
        )
    parser.add_argument("--rounds", type=_positive, help="measured rounds of each workload")
    parser.add_argument("--rows", type=_positive, default=8_000_000, help="rows of the table")
    parser.add_argument(
        "--partitions",
        type=_positive,
        default=10_000,
        help="partitions of the larger table in the workload of that name",
    )
    parser.add_argument(
        "--conf", action="append", default=[], metavar="KEY=VALUE", help="a setting for Hearth"
    )
    parser.add_argument(
        "--earlier",
        type=Path,
        metavar="FOLDER",
        help="a checkout whose start and queries are the target",
    )
    parser.add_argument(
        "--confinement",
        action="store_true",
        help="compare with a second Hearth that does not confine its user",
    )
    parser.add_argument("--image", metavar="NAME", help="a built image, whose start is timed too")
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    return parser


def _some_of(names: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        chosen = text.split(",")
        if unknown := [name for name in chosen if name not in names]:
            raise argparse.ArgumentTypeError(f"{unknown[0]!r} is not one of {', '.join(names)}")
        return [name for name in names if name in chosen]

    return parse


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


if __name__ == "__main__":
    sys.exit(main())
