"""Applies each of the inventory's patches."""

import functools

from hearth_worker import profiling
from hearth_worker.inventory import Member

from hearth_arrow import clients, init_message, row_udf, tracebacks
from hearth_arrow.repeated_hour import frames, rows


@functools.cache
def install() -> None:
    """Changes PySpark in this process, for every kind of worker."""
    Member.CHECK_PYTHON_VERSION.patch(lambda _: clients.check_python_version)
    Member.NEW_STRING_TYPE.patch(lambda _: staticmethod(clients.new_string_type))
    Member.SIMPLIFY_TRACEBACK.patch(tracebacks.without_hearth_frames)
    Member.WRAP_MEMORY_PROFILER.patch(profiling.requiring_the_library)
    Member.NEW_MEMORY_PROFILER.patch(profiling.requiring_the_library)

    Member.READ_COMMAND.patch(init_message.checking_length)
    Member.READ_UDTF.patch(init_message.checking_length)
    Member.READ_UDFS.patch(lambda stock: init_message.checking_length(row_udf.reader(stock)))

    Member.TIMESTAMP_TO_INTERNAL.patch(rows.to_internal)
    Member.MAP_FROM_INTERNAL.patch(rows.map_from_internal)
    Member.CONVERTER_TO_ROWS.patch(rows.converter_to_rows)
    Member.PREFERS_NUMPY.patch(frames.prefers_numpy)
    Member.CONVERTER_TO_PANDAS.patch(frames.converter_to_pandas)
    Member.CONVERTER_FROM_PANDAS.patch(frames.converter_from_pandas)
    Member.SERIES_TO_INSTANTS.patch(frames.series_to_instants)
