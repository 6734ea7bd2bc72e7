"""Turns results into Markdown."""

import os
import platform
import re
import statistics
from fractions import Fraction
from pathlib import Path

import psutil

from bench.crowd import USERS
from bench.engines import HEARTH, IMAGE, NEWEST_SPARK, SAME_SPARK, TITLES, java
from bench.results import Check, Results, Samples
from bench.workloads import COMPARED, Repeated, Workload

BEGIN = "<!-- bench/run --write replaces what follows -->"
END = "<!-- end of the results -->"
_PLAIN_FLOOR = 1.15
_LEFTOVER_MEBIBYTES = 50


def markdown(results: Results, rows: int, command: str) -> str:
    parts = [
        ("Whole queries", results.samples, _whole),
        ("Starts, and eight users at once", results.launches or results.crowds, _server),
        ("What Python adds", results.samples, _added),
        ("The same queries without Python", results.samples, _plain),
        ("Hearth's own features", results.checks, _checks),
        ("What closed sessions leave", results.leftovers, _leftovers),
        ("Ten times the rows", results.growth, _growth),
    ]
    sections = [f"### {title}\n\n{table(results)}" for title, found, table in parts if found]
    return (
        "\n\n".join([f"`{command}` on {_machine()}. The table has {rows:,} rows.", *sections])
        + "\n"
    )


def replace_results(page: Path, text: str) -> None:
    before, rest = page.read_text().split(BEGIN)
    page.write_text(f"{before}{BEGIN}\n\n{text}\n{END}{rest.split(END)[1]}")


def against_earlier(workload: Repeated, ours: Samples, earlier: Samples) -> Check:
    """A checkout that has no time sets no target that could be met."""
    now, before = (one.verdict or f"{one.whole:,.1f} ms" for one in (ours, earlier))
    factor = workload.of_earlier
    met = not (ours.verdict or earlier.verdict) and ours.whole <= factor * earlier.whole
    times = "" if factor == 1 else f"{factor} times "
    return Check(workload.title, now, f"≤ {times}the earlier checkout's {before}", met)


def against_unconfined(workload: Repeated, ours: Samples, free: Samples) -> Check:
    """Confinement may add 5 ms where a worker starts, and 5% to any other query."""
    now, before = (one.verdict or f"{one.whole:,.1f} ms" for one in (ours, free))
    starts = workload.name in ("first", "packages", "changed")
    met = not (ours.verdict or free.verdict) and ours.whole <= (
        free.whole + 5 if starts else 1.05 * free.whole
    )
    margin = "5 ms" if starts else "5%"
    return Check(f"Confined: {workload.title}", now, f"≤ {margin} over {before} unconfined", met)


def _whole(results: Results) -> str:
    rows = []
    for workload in _measured(results):
        cells = [samples.verdict or _spread(samples.python) for samples in _row(results, workload)]
        ours, theirs = (results.measured(workload.name, name) for name in (HEARTH, NEWEST_SPARK))
        ratio = ours.whole / theirs.whole if ours and theirs else None
        rows.append([workload.title, *cells, *_verdict(ratio, workload.whole)])
    return _table(["Milliseconds", *_titles(results), "Hearth ÷ 4.3.0", "Target"], rows)


def _server(results: Results) -> str:
    rows = []
    if results.launches:
        times = {name: statistics.median(each) for name, each in results.launches.items()}
        cells = (_spread(results.launches[engine]) for engine in results.engines)
        # An older Java has no ahead-of-time cache, and its target is the earlier checkout.
        floor = 1 if int(re.findall(r"\d+", java())[0]) >= 25 else None
        rows.append(["From launch to ready, ms", *cells, *_verdict(_share(times), floor)])
        if IMAGE in times:
            own = {HEARTH: _spread(results.launches[IMAGE])}
            cells = (own.get(engine, "") for engine in results.engines)
            rows.append(["The same in the image", *cells, *_verdict(_share(times, IMAGE), 1)])
    if results.crowds:
        crowds = [results.crowds.get(engine) for engine in results.engines]
        times = {name: 1000 * USERS / one.queries_a_second for name, one in results.crowds.items()}
        each = (f"{times[name]:,.0f}" if name in times else "fails" for name in results.engines)
        slowest = (f"{one.slowest_twentieth:,.0f}" if one else "fails" for one in crowds)
        verdict = _verdict(_share(times), Fraction(1, 2))
        rows.append(["Each query of eight users, ms", *each, *verdict])
        rows.append(["The slowest twentieth, ms", *slowest, "", ""])
    return _table(["", *_titles(results), "Hearth ÷ 4.3.0", "Target"], rows)


def _share(times: dict[str, float], ours: str = HEARTH) -> float | None:
    return times[ours] / times[NEWEST_SPARK] if {ours, NEWEST_SPARK} <= times.keys() else None


def _added(results: Results) -> str:
    rows = []
    for workload in _measured(results):
        if not workload.added:
            continue
        cells = [one.verdict or _spread(one.differences) for one in _row(results, workload)]
        ours = results.measured(workload.name, HEARTH)
        theirs = results.measured(workload.added_in or workload.name, NEWEST_SPARK)
        ratio = ours.added / theirs.added if ours and theirs and theirs.added > 0 else None
        rows.append([workload.title, *cells, *_verdict(ratio, workload.added)])
    return _table(["Milliseconds", *_titles(results), "Hearth ÷ 4.3.0", "Target"], rows)


def _plain(results: Results) -> str:
    rows = []
    for workload in _measured(results):
        ours, theirs = (results.samples[workload.name].get(name) for name in (HEARTH, SAME_SPARK))
        if ours and theirs and ours.plain and theirs.plain:
            cells = [_spread(one.plain) if one.plain else "" for one in _row(results, workload)]
            ratio = ours.without_python / theirs.without_python
            rows.append([workload.title, *cells, *_verdict(ratio, _PLAIN_FLOOR)])
    return _table(["Milliseconds", *_titles(results), "Hearth ÷ 4.2.0", "Target"], rows)


def _verdict(ratio: float | None, floor: Fraction | float | None) -> list[str]:
    if ratio is None:
        return ["", ""]
    return [f"{ratio:.3f}", f"≤ {floor}, {_judged(ratio <= floor)}" if floor else ""]


def _checks(results: Results) -> str:
    rows = [[one.title, one.figure, f"{one.target}, {_judged(one.met)}"] for one in results.checks]
    return _table(["", "Hearth", "Target"], rows)


def _measured(results: Results) -> list[Workload]:
    return [workload for workload in COMPARED if workload.name in results.samples]


def _leftovers(results: Results) -> str:
    rows = []
    for engine, left in results.leftovers.items():
        met = left.processes == 0 and left.mebibytes < _LEFTOVER_MEBIBYTES
        target = f"none, < {_LEFTOVER_MEBIBYTES} MiB, {_judged(met)}" if engine == HEARTH else ""
        counts = [f"{left.sessions}", f"{left.processes}", f"{left.mebibytes:,.0f}"]
        rows.append([TITLES[engine], *counts, target])
    return _table(["Engine", "Sessions closed", "Processes left", "Their MiB", "Target"], rows)


def _growth(results: Results) -> str:
    rows = [
        [
            f"{step.rows:,}",
            step.samples.verdict or f"{statistics.median(step.samples.python):,.0f}",
            step.samples.verdict or f"{step.samples.without_python:,.0f}",
            f"{step.peak.server_mebibytes:,.0f}",
            f"{step.peak.children_mebibytes:,.0f}",
        ]
        for step in results.growth
    ]
    header = ["Rows on Hearth", "With `pandas_udf`, ms", "Without, ms"]
    return _table([*header, "Peak of the JVM, MiB", "Peak of Python, MiB"], rows)


def _spread(values: list[float]) -> str:
    """The median, and the range of the middle half."""
    median = f"{round(statistics.median(values)):,}"
    if len(values) < 2:
        return median
    low, _, high = statistics.quantiles(values, n=4, method="inclusive")
    return f"{median} ({round(low):,} to {round(high):,})"


def _row(results: Results, workload: Workload) -> list[Samples]:
    return [results.samples[workload.name][engine] for engine in results.engines]


def _titles(results: Results) -> list[str]:
    return [TITLES[engine] for engine in results.engines]


def _judged(met: bool) -> str:
    return "met" if met else "**missed**"


def _table(header: list[str], rows: list[list[str]]) -> str:
    rule = ["---"] + ["--:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, rule, *rows])


def _machine() -> str:
    processor = platform.processor() or platform.machine()
    if (details := Path("/proc/cpuinfo")).exists():
        models = [line for line in details.read_text().splitlines() if "model name" in line]
        processor = models[0].split(":")[1].strip() if models else processor
    return (
        f"{os.cpu_count()} cores ({processor}) and"
        f" {psutil.virtual_memory().total / 2**30:.0f} GiB, with {platform.system()}, {java()} and"
        f" Python {platform.python_version()}"
    )
