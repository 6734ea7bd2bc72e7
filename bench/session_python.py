"""What a session's own Python costs on Hearth: a build, and a preloaded model."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd
import psutil

from bench import queries
from bench.engines import PACKAGES_CONF, Engine, pins
from bench.results import Check
from bench.timing import time_query

# Each makes a set that is new, of wheels that an earlier set has brought.
_EXTRAS = ("idna", "mdurl", "sniffio")
_MODEL_BYTES = 500_000_000
_WORKERS = 4


def build(engine: Engine) -> Check:
    sets = [[*pins("scikit-learn"), extra] for extra in _EXTRAS]
    everything = [*pins("scikit-learn"), *_EXTRAS]
    _first_udf(engine, PACKAGES_CONF, "\n".join(everything))
    _uv(engine.folder, "all", everything)
    ours, uv, fork_server = [], [], []
    for number, packages in enumerate(sets):
        ours.append(_first_udf(engine, PACKAGES_CONF, "\n".join(packages)))
        uv.append(_uv(engine.folder, str(number), packages))
        # Python reads this as it starts, so each value needs a new fork server.
        fork_server.append(_first_udf(engine, "spark.pythonWorkerEnv.PYTHONHASHSEED", str(number)))
    took, alone, start = map(statistics.median, (ours, uv, fork_server))
    return Check(
        "From naming new packages, with their wheels cached, to a UDF's answer",
        f"{took:,.0f} ms",
        f"≤ twice uv's {alone:,.0f} ms, plus {start:,.0f} ms for a UDF on a new fork server",
        took <= 2 * alone + start,
    )


def preload(engine: Engine) -> Check:
    module = engine.folder / "large_model.py"
    module.write_text(f"import numpy\nweights = numpy.ones({_MODEL_BYTES // 8})\n")

    def add_pid(batches: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        if sys.modules["large_model"].weights.sum():
            yield from batches
            yield pd.DataFrame({"id": [os.getpid()]})

    with engine.session() as spark:
        spark.addArtifacts(str(module), pyfile=True)
        spark.conf.set("spark.hearth.python.preload", module.stem)
        # Each of the stacked functions has a worker of its own.
        frame = spark.range(1, numPartitions=1)
        for _ in range(_WORKERS):
            frame = frame.mapInPandas(add_pid, frame.schema)
        workers = {row.id for row in frame.collect()} - {0}
        # A spare worker would hold a share of the model too.
        parents = {psutil.Process(psutil.Process(pid).ppid()) for pid in workers}
        family = parents.union(*(parent.children() for parent in parents))
        used = sum(process.memory_full_info().pss for process in family)
    share = used / _MODEL_BYTES
    return Check(
        f"{len(workers)} workers and their fork server, with a preloaded model of 500 MB",
        f"{used / 1e6:,.0f} MB as PSS",
        "< 1.3 times the model",
        len(workers) == _WORKERS and share < 1.3,
    )


def _first_udf(engine: Engine, key: str, value: str) -> float:
    with engine.session() as spark:
        time_query(queries.one_row(spark, queries.plus_one))
        began = time.perf_counter()
        spark.conf.set(key, value)
        time_query(queries.one_row(spark, queries.plus_one_udf))
        return (time.perf_counter() - began) * 1000


def _uv(folder: Path, name: str, packages: list[str]) -> float:
    uv = [str(Path(sys.executable).with_name("uv")), "--quiet", "--cache-dir", f"{folder}/uv/cache"]
    environment = f"{folder}/uv/{name}"
    began = time.perf_counter()
    subprocess.run([*uv, "venv", "--python", sys.executable, environment], check=True)
    subprocess.run([*uv, "pip", "install", "--python", environment, *packages], check=True)
    return (time.perf_counter() - began) * 1000
