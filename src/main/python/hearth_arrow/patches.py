"""Applies each of the inventory's patches."""

import functools
from collections.abc import Callable
from typing import Any

from hearth_worker import profiling
from hearth_worker.inventory import Member

from hearth_arrow import clients, init_message, row_udf, tracebacks
from hearth_arrow.repeated_hour import rows
from hearth_arrow.repeated_hour.frames import Frames


@functools.cache
def install() -> None:
    """Changes PySpark in this process, for every kind of worker."""
    frames = Frames()

    def reading_a_task(read: Callable[..., Any]) -> Callable[..., Any]:
        return init_message.checking_length(frames.beginning_a_task(read))

    Member.CHECK_PYTHON_VERSION.patch(lambda _: clients.check_python_version)
    Member.NEW_STRING_TYPE.patch(lambda _: staticmethod(clients.new_string_type))
    Member.SIMPLIFY_TRACEBACK.patch(tracebacks.without_hearth_frames)
    Member.WRAP_MEMORY_PROFILER.patch(profiling.requiring_the_library)
    Member.NEW_MEMORY_PROFILER.patch(profiling.requiring_the_library)

    Member.READ_COMMAND.patch(lambda stock: init_message.checking_length(frames.command(stock)))
    Member.READ_UDTF.patch(reading_a_task)
    Member.READ_UDFS.patch(lambda stock: reading_a_task(row_udf.reader(stock)))

    Member.TIMESTAMP_TO_INTERNAL.patch(rows.to_internal)
    Member.MAP_FROM_INTERNAL.patch(rows.map_from_internal)
    Member.CONVERTER_TO_ROWS.patch(rows.converter_to_rows)
    Member.COLUMN_TO_PANDAS.patch(frames.column_to_pandas)
    Member.PREFERS_NUMPY.patch(frames.prefers_numpy)
    Member.CONVERTER_TO_PANDAS.patch(frames.converter_to_pandas)
    Member.BATCH_FROM_PANDAS.patch(frames.batch_from_pandas)
    Member.CONVERTER_FROM_PANDAS.patch(frames.converter_from_pandas)
    Member.SERIES_TO_INSTANTS.patch(frames.series_to_instants)
