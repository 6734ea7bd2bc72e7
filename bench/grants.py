"""Times a confined user's small query on two servers, one of which has many tables and grants.

Run it with `python -m bench.grants [TABLES]`. Each table has ten grants.
"""

import contextlib
import itertools
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pyspark.sql import SparkSession

from bench import saved
from bench.engines import HEARTH, Engine

_FEW = 10
_IN_ONE_SCRIPT = 100
_WARM_ROUNDS = 40
_ROUNDS = 150


def _fill(engine: Engine, tables: int) -> None:
    """Five users hold two rights on each, among them the reader."""

    def create(first: int) -> None:
        statements = (
            f"CREATE TABLE t{n} (a INT) USING parquet; EXECUTE IMMEDIATE"
            f" 'GRANT SELECT, MODIFY ON TABLE t{n} TO bench, a{n}, b{n}, c{n}, d{n}';"
            for n in range(first, min(tables, first + _IN_ONE_SCRIPT))
        )
        spark = SparkSession.builder.remote(engine.url("owner")).create()
        spark.sql(f"BEGIN {' '.join(statements)} END")
        assert spark.sql(f"SHOW GRANTS ON t{first}").count() == 10
        spark.stop()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(create, range(0, tables, _IN_ONE_SCRIPT)))


def main() -> None:
    sizes = (_FEW, int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        rounds = []
        for tables in sizes:
            engine = Engine(HEARTH, Path(folder, str(tables)))
            engine.require_token(engine.folder / "homes")
            stack.callback(engine.stop)
            engine.start()
            _fill(engine, tables)
            engine.start()  # So that filling it has warmed neither.
            engine.settle()
            rounds.append(stack.enter_context(contextlib.closing(saved.new_queries(engine, None))))
        times: list[list[float]] = [[], []]
        for turn, pairs in enumerate(
            itertools.islice(zip(*rounds, strict=True), _WARM_ROUNDS + _ROUNDS)
        ):
            for which in (turn % 2, 1 - turn % 2):
                times[which].append(pairs[which].python())
    few, many = (statistics.median(one[_WARM_ROUNDS:]) for one in times)
    print(
        f"{sizes[0]} tables: {few:.1f} ms. {sizes[1]}: {many:.1f} ms, {many / few:.3f} times that."
    )


if __name__ == "__main__":
    main()
