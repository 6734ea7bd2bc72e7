"""What Hearth adds to PySpark's worker. PySpark's files stay as they are."""

import functools


@functools.cache
def install() -> None:
    """Changes `pyspark.worker` in this process. Look its `main` up afterwards."""
    from pyspark import util, worker

    from hearth_arrow import init_message, row_udf, tracebacks

    row_udf.install(worker)
    init_message.install(worker)
    tracebacks.install(util)
