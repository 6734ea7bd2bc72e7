"""The command line of bench/run."""

import argparse
import contextlib
import functools
import shlex
import shutil
import signal
import sys
from collections.abc import Callable, Collection

from bench import chart, report, table
from bench.engines import HEARTH, ROOT, TITLES, Engine
from bench.results import Results
from bench.runner import Runner, progress
from bench.workloads import COMPARED, FIRST, SCALE

WORK = ROOT / "target" / "bench"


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
    if any(samples.verdict for samples in ours + [step.samples for step in results.growth]):
        progress(f"Hearth did not answer every query. See {WORK / HEARTH / 'server.log'}")
        return 1
    if options.write:
        report.replace_results(ROOT / "docs" / "performance.md", text)
        shutil.copy(WORK / "results.svg", ROOT / "docs" / "performance.svg")
    return 0


def _measure(options: argparse.Namespace) -> Results:
    results = Results(options.engines)
    data = functools.cache(lambda: table.write(WORK / "table", options.rows))
    runner = Runner(data, options.rounds)
    with contextlib.ExitStack() as running:
        engines = {}
        for name in options.engines:
            progress(f"starting {TITLES[name]}")
            engines[name] = Engine(name, WORK / name, options.conf)
            running.callback(engines[name].stop)
        everyone = list(engines.values())
        for engine in everyone:
            engine.wait_until_ready()
        for workload in (each for each in COMPARED if each.name in options.workloads):
            if workload is FIRST:
                samples, results.leftovers = runner.first_and_leftovers(everyone)
            else:
                samples = runner.compare(workload, everyone)
            results.samples[workload.name] = samples
        if SCALE.name in options.workloads and HEARTH in engines:
            results.growth = runner.scale(engines[HEARTH], WORK / "large-table")
    return results


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bench/run", description="Measures what Python adds to a query."
    )
    workloads = [workload.name for workload in (*COMPARED, SCALE)]
    for flag, names in (("--engines", list(TITLES)), ("--workloads", workloads)):
        parser.add_argument(
            flag, type=_some_of(names), default=names, help=f"some of {','.join(names)}"
        )
    parser.add_argument("--rounds", type=_positive, help="measured rounds of each workload")
    parser.add_argument("--rows", type=_positive, default=8_000_000, help="rows of the table")
    parser.add_argument(
        "--conf", action="append", default=[], metavar="KEY=VALUE", help="a setting for Hearth"
    )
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
