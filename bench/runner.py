"""Runs workloads in rounds, taking the engines and the two queries in changing order."""

import functools
import sys
import time

from bench import memory, queries
from bench.data import Data
from bench.engines import TITLES, Engine
from bench.results import Growth, Leftovers, Samples
from bench.table import Table
from bench.timing import NoResult
from bench.workloads import FIRST, Repeated, totals

_SETTLE_SECONDS = 10
_STARTED = time.monotonic()


def progress(message: str) -> None:
    print(f"[{time.monotonic() - _STARTED:4.0f} s] {message}", file=sys.stderr, flush=True)


class Runner:
    def __init__(self, data: Data, rounds: int | None) -> None:
        self._data = data
        self._rounds = rounds

    def compare(self, workload: Repeated, engines: list[Engine]) -> dict[str, Samples]:
        return self._run(workload, engines)

    def first_and_leftovers(
        self, engines: list[Engine]
    ) -> tuple[dict[str, Samples], dict[str, Leftovers]]:
        """Each round of `first` opens and closes a session, so it also shows what those leave."""
        self._run(FIRST, engines, rounds=0)
        time.sleep(3)  # The warm-up's own session must be gone before the count.
        before = {engine: memory.footprint(engine) for engine in engines}
        samples = self._run(FIRST, engines, warm_up=0)
        progress(f"waiting {_SETTLE_SECONDS} s for the closed sessions to go")
        time.sleep(_SETTLE_SECONDS)
        leftovers = {}
        for engine in engines:
            if not samples[engine.name].verdict:
                after = memory.footprint(engine)
                leftovers[engine.name] = Leftovers(
                    len(samples[engine.name].python),
                    max(0, after.processes - before[engine].processes),
                    max(0, after.children_mebibytes - before[engine].children_mebibytes),
                )
        return samples, leftovers

    def scale(self, engine: Engine) -> list[Growth]:
        def measure(table: Table, warm_up: int, rounds: int) -> Growth:
            function = queries.plus_one_pandas_udf
            pairs = functools.partial(totals, function, lambda _: table, two_tasks=True)
            with memory.peak(engine) as peak:
                samples = self._run(Repeated("scale", "", pairs=pairs), [engine], warm_up, rounds)
            return Growth(table.rows, samples[engine.name], peak)

        return [measure(self._data.many_strings, 1, 5), measure(self._data.tenfold, 0, 1)]

    def _run(
        self,
        workload: Repeated,
        engines: list[Engine],
        warm_up: int | None = None,
        rounds: int | None = None,
    ) -> dict[str, Samples]:
        warm_up = workload.warm_up if warm_up is None else warm_up
        rounds = (self._rounds or workload.rounds) if rounds is None else rounds
        contestants = [_Contestant(engine, workload, self._data) for engine in engines]
        for number in range(-warm_up, rounds):
            shift = number % len(contestants)
            shown = [
                contestant.play(python_first=number % 2 == 0, counted=number >= 0)
                for contestant in contestants[shift:] + contestants[:shift]
            ]
            if warm_up + rounds <= 10 or number % 5 == 4:
                step = f"{number + 1}/{rounds}" if number >= 0 else "warm-up"
                progress(f"{workload.name} {step}: {', '.join(sorted(shown))}")
        for contestant in contestants:
            contestant.pairs.close()
        return {contestant.engine.name: contestant.samples for contestant in contestants}


class _Contestant:
    """One engine in one workload. If its Python query fails, its plain one is still timed."""

    def __init__(self, engine: Engine, workload: Repeated, data: Data) -> None:
        self.engine = engine
        self.samples = Samples()
        self._open = functools.partial(workload.pairs, engine, data)
        self.pairs = self._open()
        self._failures = 0

    def play(self, python_first: bool, counted: bool) -> str:
        title = TITLES[self.engine.name]
        while self._failures < 2:
            try:
                return f"{title} {self._measure(python_first, counted)} ms"
            except Exception as failure:
                progress(f"{title}: {str(failure)[:400]}")
                verdict = failure.verdict if isinstance(failure, NoResult) else "fails"
                self.samples.verdict = self.samples.verdict or verdict
                self._failures += 1
                self.pairs.close()
                self.pairs = self._open()
                counted = False  # The next query may still wait for the failed one to end.
        return f"{title} {self.samples.verdict}"

    def _measure(self, python_first: bool, counted: bool) -> str:
        if not self.engine.is_alive():
            raise NoResult("not run", "the server exited earlier")
        pair = next(self.pairs)
        steps = [(pair.plain, self.samples.plain)] if pair.plain else []
        if not self.samples.verdict:
            steps.insert(0 if python_first else 1, (pair.python, self.samples.python))
        times = {measure: measure() for measure, _ in steps}
        if counted:
            for measure, kept in steps:
                kept.append(times[measure])
        return "/".join(f"{times[step]:.0f}" for step in (pair.python, pair.plain) if step in times)
