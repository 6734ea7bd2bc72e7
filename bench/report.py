"""Turns results into Markdown."""

import os
import platform
import statistics
import subprocess
from pathlib import Path

import psutil

from bench.engines import HEARTH, NEWEST_SPARK, SAME_SPARK, TITLES
from bench.results import Results, Samples
from bench.workloads import COMPARED, Workload

BEGIN = "<!-- bench/run --write replaces what follows -->"
END = "<!-- end of the results -->"
_PLAIN_FLOOR = 1.15
_LEFTOVER_MEBIBYTES = 50


def markdown(results: Results, rows: int, command: str) -> str:
    sections = [f"`{command}` on {_machine()}. The table has {rows:,} rows."]
    if results.samples:
        sections += ["### What Python adds", _added(results)]
        sections += ["### The same queries without Python", _plain(results)]
    if results.leftovers:
        sections += ["### What closed sessions leave", _leftovers(results)]
    if results.growth:
        sections += ["### Ten times the rows", _growth(results)]
    return "\n\n".join(sections) + "\n"


def replace_results(page: Path, text: str) -> None:
    before, rest = page.read_text().split(BEGIN)
    page.write_text(f"{before}{BEGIN}\n\n{text}\n{END}{rest.split(END)[1]}")


def _added(results: Results) -> str:
    rows = [
        [workload.title]
        + [samples.verdict or _spread(samples.differences) for samples in _row(results, workload)]
        + _against_newest(results, workload)
        for workload in COMPARED
        if workload.name in results.samples
    ]
    return _table(["Milliseconds", *_titles(results), "Hearth ÷ 4.3.0", "Target"], rows)


def _against_newest(results: Results, workload: Workload) -> list[str]:
    reference, numerator, denominator = workload.floor or (workload.name, 0, 0)
    ours = results.measured(workload.name, HEARTH)
    theirs = results.measured(reference, NEWEST_SPARK)
    if not ours or not theirs or theirs.added <= 0:
        return ["", ""]
    ratio = ours.added / theirs.added
    if not workload.floor:
        return [f"{ratio:.3f}", ""]
    of = "" if reference == workload.name else f" of its {reference}"
    met = ratio <= numerator / denominator
    return [f"{ratio:.3f}{of}", f"≤ {numerator}/{denominator}, {_judged(met)}"]


def _plain(results: Results) -> str:
    rows = []
    for workload in COMPARED:
        if workload.name not in results.samples:
            continue
        cells = [
            _spread(samples.plain) if samples.plain else samples.verdict or ""
            for samples in _row(results, workload)
        ]
        ours, theirs = (results.samples[workload.name].get(name) for name in (HEARTH, SAME_SPARK))
        comparison = ["", ""]
        if ours and theirs and ours.plain and theirs.plain:
            ratio = ours.without_python / theirs.without_python
            comparison = [f"{ratio:.2f}", f"≤ {_PLAIN_FLOOR}, {_judged(ratio <= _PLAIN_FLOOR)}"]
        rows.append([workload.title, *cells, *comparison])
    return _table(["Milliseconds", *_titles(results), "Hearth ÷ 4.2.0", "Target"], rows)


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
    home = os.environ.get("JAVA_HOME")
    command = [f"{home}/bin/java" if home else "java", "--version"]
    java = " ".join(subprocess.check_output(command, text=True).split()[:2])
    return (
        f"{os.cpu_count()} cores ({processor}) and"
        f" {psutil.virtual_memory().total / 2**30:.0f} GiB, with {platform.system()}, {java} and"
        f" Python {platform.python_version()}"
    )
