"""Keeps the instants of the timestamps that pass through pandas functions.

They get local times in the session's zone, and PySpark reads each ambiguous time in a result as the
second pass. These patches give it the pass of its argument. Functions see the same values.
"""

import functools
from collections.abc import Callable
from typing import Any

from pyspark.sql.types import DataType, StructType, TimestampType
from pyspark.util import PythonEvalType

from hearth_arrow.repeated_hour.arrivals import Arrivals, Column, Result, microseconds
from hearth_arrow.repeated_hour.nesting import converting_timestamps, holds_timestamps

_ROW_FOR_ROW = (PythonEvalType.SQL_SCALAR_PANDAS_UDF, PythonEvalType.SQL_ARROW_BATCHED_UDF)
_ONE_INPUT_AT_A_TIME = (
    *_ROW_FOR_ROW,
    PythonEvalType.SQL_GROUPED_MAP_PANDAS_UDF,
    PythonEvalType.SQL_COGROUPED_MAP_PANDAS_UDF,
    PythonEvalType.SQL_GROUPED_AGG_PANDAS_UDF,
    PythonEvalType.SQL_GROUPED_AGG_PANDAS_ITER_UDF,
    PythonEvalType.SQL_WINDOW_AGG_PANDAS_UDF,
)
_NO_REPEATS = (None, "UTC", "Etc/UTC", "GMT")
# A fold of 0 is also what every other Timestamp has, so a nested value carries its instant.
_INSTANT = "_hearth_instant"

Function = Callable[..., Any]


class Frames:
    """Each public method takes a function of PySpark's, and returns its replacement."""

    def __init__(self) -> None:
        self._arrivals = Arrivals()
        self._eval_type: int | None = None
        self._answers = 0
        self._terminates = False

    def beginning_a_task(self, read: Function) -> Function:
        def begin(pickler: Any, infile: Any, eval_type: int, *confs: Any) -> Any:
            self._eval_type = eval_type
            self._arrivals = Arrivals(
                row_for_row=eval_type in _ROW_FOR_ROW,
                reads_ahead=eval_type not in _ONE_INPUT_AT_A_TIME,
                keeps_values=self._in_udtf(),
            )
            return read(pickler, infile, eval_type, *confs)

        return begin

    def command(self, stock: Function) -> Function:
        def read(*arguments: Any, **options: Any) -> Any:
            function = stock(*arguments, **options)
            self._terminates = self._in_udtf() and hasattr(function, "terminate")
            return function

        return read

    def column_to_pandas(self, stock: Function) -> Function:
        def convert(array: Any, data_type: DataType, **options: Any) -> Any:
            zone = options.get("timezone")
            if zone not in _NO_REPEATS:
                self._arrivals.reading()
                self._answers = 0
                as_columns = options.get("df_for_struct") or self._in_udtf()
                if isinstance(data_type, StructType) and as_columns:
                    for part, field in zip(array.flatten(), data_type, strict=True):
                        self._note(part, field.dataType, field.name, zone)
                else:
                    self._note(array, data_type, options.get("ser_name"), zone)
            return stock(array, data_type, **options)

        return convert

    def prefers_numpy(self, stock: Function) -> Function:
        """Avoids NumPy for nested timestamps: it converts them in bulk, so none can be marked."""

        def prefers(data_type: DataType, df_for_struct: bool) -> bool:
            parts = [data_type]
            if isinstance(data_type, StructType):
                parts = [field.dataType for field in data_type]
            return stock(data_type, df_for_struct) and not any(map(_nests_timestamps, parts))

        return prefers

    def converter_to_pandas(self, stock: Any) -> Function:
        @functools.lru_cache(maxsize=64)
        def create(data_type: DataType, *arguments: Any, **options: Any) -> Any:
            zone = options.get("timezone")
            in_utc = options.get("timestamp_utc_localized", True)
            if zone in _NO_REPEATS or not in_utc or not _nests_timestamps(data_type):
                return stock(data_type, *arguments, **options)
            seen: list[Any] = []
            marking = converting_timestamps(
                data_type, lambda value: _marked(value, zone, seen), arriving=True
            )
            # Bypass PySpark's cache, to which all of the substitute types look equal.
            convert = stock.__wrapped__(marking, *arguments, **options)

            def convert_and_note(values: Any) -> Any:
                converted = convert(values)
                self._arrivals.reading().add(Column(None, str(zone), seen.copy(), nested=True))
                seen.clear()
                return converted

            return convert_and_note

        return create

    def batch_from_pandas(self, stock: Function) -> Function:
        def convert(data: Any, *arguments: Any, **options: Any) -> Any:
            self._arrivals.answering()
            # An answer is a list of columns. PySpark comes back for each frame among them.
            self._answers += isinstance(data, list)
            return stock(data, *arguments, **options)

        return convert

    def converter_from_pandas(self, stock: Any) -> Function:
        @functools.lru_cache(maxsize=64)
        def create(data_type: DataType, **options: Any) -> Any:
            zone = options.get("timezone")
            if zone in _NO_REPEATS or not _nests_timestamps(data_type):
                return stock(data_type, **options)
            placing = converting_timestamps(data_type, lambda value: self._instant(value, zone))
            return stock.__wrapped__(placing, **options)

        return create

    def series_to_instants(self, stock: Function) -> Function:
        def convert(series: Any, timezone: str | None) -> Any:
            import numpy as np
            import pandas as pd

            if timezone in _NO_REPEATS or not pd.api.types.is_datetime64_dtype(series.dtype):
                return stock(series, timezone)
            instants = series.dt.tz_localize(timezone, ambiguous="NaT")
            repeated = np.flatnonzero(instants.isna().to_numpy() & series.notna().to_numpy())
            if len(repeated):
                labels = series.index
                renumbered = isinstance(labels, pd.RangeIndex) and labels.start == 0
                # PySpark repeats an unbounded window's one result, under the label 0.
                in_window = self._eval_type == PythonEvalType.SQL_WINDOW_AGG_PANDAS_UDF
                repeats_one = in_window and not labels.is_unique
                rows = [None] * len(repeated) if repeats_one else labels[repeated]
                column = series.name
                if self._in_udtf():
                    # A UDTF answers each row with a separate frame, without column names.
                    # What `terminate` yields joins the answer to the next partition's first row.
                    answered = None if self._terminates else self._answers - 1
                    column, rows, renumbered = None, [answered] * len(repeated), False
                times = microseconds(series.to_numpy()[repeated])
                first_passes = np.zeros(len(series), bool)
                for at, row, time in zip(repeated, rows, times, strict=True):
                    result = Result(time, column, row, len(series), renumbered)
                    first_passes[at] = bool(self._arrivals.is_first_pass(result))
                instants = series.dt.tz_localize(timezone, ambiguous=first_passes)
            return instants.dt.tz_convert("UTC")

        return convert

    def _in_udtf(self) -> bool:
        return self._eval_type == PythonEvalType.SQL_ARROW_TABLE_UDF

    def _note(self, array: Any, data_type: DataType, name: str | None, zone: Any) -> None:
        if isinstance(data_type, TimestampType):
            # A view would keep the whole batch in memory.
            instants = array.to_numpy(zero_copy_only=False).copy()
            self._arrivals.reading().add(Column(name, zone, instants))

    def _instant(self, value: Any, zone: Any) -> Any:
        import pandas as pd

        given = pd.Timestamp(value)
        if given.tzinfo or given is pd.NaT:
            return given.to_pydatetime()
        instant = given.tz_localize(zone, ambiguous="NaT")
        if instant is pd.NaT:
            instant = getattr(value, _INSTANT, None)
        if instant is None:
            first_pass = self._arrivals.is_first_pass(Result(microseconds(given.to_datetime64())))
            instant = given.tz_localize(zone, ambiguous=bool(first_pass)).tz_convert("UTC")
        return instant.to_pydatetime()


def _marked(value: Any, zone: Any, seen: list[Any]) -> Any:
    import pandas as pd

    given = pd.Timestamp(value)
    if given is pd.NaT:
        return given
    instant = given.tz_convert("UTC") if given.tzinfo else given.tz_localize("UTC")
    seen.append(instant.to_datetime64())
    local = instant.tz_convert(zone).tz_localize(None)
    setattr(local, _INSTANT, instant)
    return local


def _nests_timestamps(data_type: DataType) -> bool:
    return not isinstance(data_type, TimestampType) and holds_timestamps(data_type)
