"""Keeps the timestamps that pass through pandas functions from moving by an hour.

They get local times in the session's zone, and PySpark reads each ambiguous time in a result as the
second pass. A `datetime64` column cannot say which is meant, so these patches refuse it. A nested
timestamp is an object, and can carry its instant through the function.

Each public function takes a function of PySpark's, and returns its replacement.
"""

import functools
from collections.abc import Callable
from typing import Any

from pyspark.sql.types import DataType, StructType, TimestampType

from hearth_arrow.repeated_hour.nesting import converting_timestamps, holds_timestamps

_NO_REPEATS = (None, "UTC", "Etc/UTC", "GMT")
# A fold of 0 is also what every other Timestamp has, so a nested value carries its instant.
_INSTANT = "_hearth_instant"

Function = Callable[..., Any]


def prefers_numpy(stock: Function) -> Function:
    """Avoids NumPy for nested timestamps: it converts them in bulk, so none can be marked."""

    def prefers(data_type: DataType, df_for_struct: bool) -> bool:
        parts = [data_type]
        if isinstance(data_type, StructType):
            parts = [field.dataType for field in data_type]
        return stock(data_type, df_for_struct) and not any(map(_nests_timestamps, parts))

    return prefers


def converter_to_pandas(stock: Any) -> Function:
    @functools.lru_cache(maxsize=64)
    def create(data_type: DataType, *arguments: Any, **options: Any) -> Any:
        zone = options.get("timezone")
        in_utc = options.get("timestamp_utc_localized", True)
        if zone in _NO_REPEATS or not in_utc or not _nests_timestamps(data_type):
            return stock(data_type, *arguments, **options)
        marking = converting_timestamps(
            data_type, lambda value: _marked(value, zone), arriving=True
        )
        # Bypass PySpark's cache, to which all of the substitute types look equal.
        return stock.__wrapped__(marking, *arguments, **options)

    return create


def converter_from_pandas(stock: Any) -> Function:
    @functools.lru_cache(maxsize=64)
    def create(data_type: DataType, **options: Any) -> Any:
        zone = options.get("timezone")
        if zone in _NO_REPEATS or not _nests_timestamps(data_type):
            return stock(data_type, **options)
        placing = converting_timestamps(data_type, lambda value: _instant(value, zone))
        return stock.__wrapped__(placing, **options)

    return create


def series_to_instants(stock: Function) -> Function:
    def convert(series: Any, timezone: str | None) -> Any:
        import pandas as pd

        if timezone in _NO_REPEATS or not pd.api.types.is_datetime64_dtype(series.dtype):
            return stock(series, timezone)
        instants = series.dt.tz_localize(timezone, ambiguous="NaT")
        repeated = instants.isna().to_numpy() & series.notna().to_numpy()
        if repeated.any():
            raise _ambiguous(series[repeated].iloc[0], timezone)
        return instants.dt.tz_convert("UTC")

    return convert


def _marked(value: Any, zone: Any) -> Any:
    import pandas as pd

    given = pd.Timestamp(value)
    if given is pd.NaT:
        return given
    instant = given.tz_convert("UTC") if given.tzinfo else given.tz_localize("UTC")
    local = instant.tz_convert(zone).tz_localize(None)
    setattr(local, _INSTANT, instant)
    return local


def _instant(value: Any, zone: Any) -> Any:
    import pandas as pd

    given = pd.Timestamp(value)
    if given.tzinfo or given is pd.NaT:
        return given.to_pydatetime()
    instant = given.tz_localize(zone, ambiguous="NaT")
    if instant is pd.NaT:
        instant = getattr(value, _INSTANT, None)
    if instant is None:
        raise _ambiguous(given, zone)
    return instant.to_pydatetime()


def _ambiguous(local_time: Any, zone: Any) -> ValueError:
    return ValueError(
        f"The timestamp {local_time} from pandas has no time zone, and occurs twice in {zone}, "
        "where clocks go back that night. Set spark.sql.session.timeZone to UTC, use an Arrow "
        "function, or choose the instant with tz_localize(zone, ambiguous=...)."
    )


def _nests_timestamps(data_type: DataType) -> bool:
    return not isinstance(data_type, TimestampType) and holds_timestamps(data_type)
