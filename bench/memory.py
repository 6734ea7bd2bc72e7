"""Reads the resident memory of a server and of the processes that it started."""

import contextlib
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import psutil

from bench.engines import Engine


@dataclass
class Footprint:
    processes: int = 0
    """How many the server has started."""
    children_mebibytes: float = 0
    server_mebibytes: float = 0


def footprint(engine: Engine) -> Footprint:
    children = engine.children()
    return Footprint(len(children), _resident(children), _resident([engine.process]))


@contextlib.contextmanager
def peak(engine: Engine) -> Iterator[Footprint]:
    """The largest footprint that is seen while the block runs."""
    largest = Footprint()
    ended = threading.Event()

    def sample() -> None:
        while True:
            now = footprint(engine)
            largest.processes = max(largest.processes, now.processes)
            largest.children_mebibytes = max(largest.children_mebibytes, now.children_mebibytes)
            largest.server_mebibytes = max(largest.server_mebibytes, now.server_mebibytes)
            if ended.wait(0.25):
                return

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield largest
    finally:
        ended.set()
        sampler.join()


def _resident(processes: Iterable[psutil.Process]) -> float:
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total / 2**20
