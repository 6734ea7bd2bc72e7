"""Times one query, checks its answer, and tells a hang from a slow query."""

import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import Future, wait
from dataclasses import dataclass

from pyspark.sql.connect.session import SparkSession

from bench.engines import Engine, is_idle, processor_seconds
from bench.queries import Query

_LIMIT_SECONDS = 300
_IDLE_SECONDS = 3


@dataclass(frozen=True)
class Pair:
    """Two measurements of the same work, each in milliseconds."""

    python: Callable[[], float]
    plain: Callable[[], float] | None = None


Rounds = Generator[Pair, None, None]


class NoResult(Exception):
    """An engine gave no usable time. `verdict` is what the table shows in its place."""

    def __init__(self, verdict: str, detail: str) -> None:
        super().__init__(f"{verdict}: {detail}")
        self.verdict = verdict


class WrongAnswer(NoResult):
    def __init__(self, answer: list[tuple[object, ...]], expected: object) -> None:
        super().__init__("wrong answer", f"{answer} instead of {expected}")
        self.answer = answer


def time_query(query: Query) -> float:
    """The milliseconds from building the query to holding its rows."""
    # `udf` asks the thread's active session, or else any other, whether to use Arrow.
    SparkSession._active_session.session = query.session
    start = time.perf_counter()
    rows = query.frame().collect()
    elapsed = time.perf_counter() - start
    answer, expected = [tuple(row) for row in rows], [query.answer, *query.later_rows]
    if answer != expected:
        raise WrongAnswer(answer, expected)
    return elapsed * 1000


def milliseconds(engine: Engine, query: Query) -> float:
    """The same, unless the engine hangs or crashes."""
    return _watched(engine, lambda: time_query(query), may_idle=False)


def time_command(engine: Engine, command: Callable[[], object]) -> float:
    """The milliseconds until a command is answered, unless the engine hangs or crashes.

    A command may wait for the disk, so an idle processor is no sign of a hang.
    """

    def measure() -> float:
        start = time.perf_counter()
        command()
        return (time.perf_counter() - start) * 1000

    return _watched(engine, measure, may_idle=True)


def _watched(engine: Engine, measure: Callable[[], float], *, may_idle: bool) -> float:
    outcome: Future[float] = Future()

    def run() -> None:
        try:
            outcome.set_result(measure())
        except Exception as failure:
            outcome.set_exception(failure)

    threading.Thread(target=run, daemon=True).start()
    _watch(engine, outcome, may_idle)
    return outcome.result()


def _watch(engine: Engine, outcome: Future[float], may_idle: bool) -> None:
    deadline = time.monotonic() + _LIMIT_SECONDS
    # The first look comes late, so that it disturbs no short query.
    pause, used = 1, None
    while not wait([outcome], pause).done:
        if not engine.is_alive():
            raise NoResult("crashes", "the server exited")
        before, used = used, processor_seconds(engine)
        if not may_idle and before is not None and is_idle(used - before, _IDLE_SECONDS):
            raise NoResult("hangs", f"no answer, and no work for {_IDLE_SECONDS} s")
        if time.monotonic() > deadline:
            raise NoResult("hangs", f"no answer in {_LIMIT_SECONDS} s")
        pause = _IDLE_SECONDS
