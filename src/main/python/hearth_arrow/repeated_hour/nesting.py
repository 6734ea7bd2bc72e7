"""Finds the timestamps in a nested type, and has PySpark's converters call out for them."""

from collections.abc import Callable, Sized
from typing import Any

from pyspark.sql.types import (
    ArrayType,
    DataType,
    LongType,
    MapType,
    StructField,
    StructType,
    TimestampType,
    UserDefinedType,
)


def holds_timestamps(data_type: DataType) -> bool:
    match data_type:
        case ArrayType():
            return holds_timestamps(data_type.elementType)
        case MapType():
            return holds_timestamps(data_type.keyType) or holds_timestamps(data_type.valueType)
        case StructType():
            return any(holds_timestamps(field.dataType) for field in data_type.fields)
        case UserDefinedType():
            return holds_timestamps(data_type.sqlType())
    return isinstance(data_type, TimestampType)


def require_all_keys(entries: Sized | None, converted: Any) -> Any:
    """Fails if a dict has merged two keys that are the two passes of one local time."""
    if entries is not None and len(converted) < len(entries):
        raise ValueError(
            "Two keys of a map show the same local time, in the hour that is repeated when clocks "
            "go back, so a dict would lose one. Pass map_entries() of the map, or work in UTC."
        )
    return converted


def converting_timestamps(
    data_type: DataType, convert: Callable[[Any], Any], arriving: bool = False
) -> DataType:
    """A type for which PySpark calls `convert` on each timestamp, in either direction.

    User-defined types are the only way to hook into PySpark's converters for pandas.
    """

    def replaced(part: DataType) -> DataType:
        match part:
            case TimestampType():
                # A long is stored as it is, so the raw value reaches `convert`.
                return _StandIn(LongType(), convert, convert)
            case ArrayType():
                return ArrayType(replaced(part.elementType), part.containsNull)
            case MapType():
                key, value = replaced(part.keyType), replaced(part.valueType)
                if arriving and holds_timestamps(part.keyType):
                    entries = ArrayType(StructType().add("key", key).add("value", value))
                    return _StandIn(entries, list, lambda read: require_all_keys(read, dict(read)))
                return MapType(key, value, part.valueContainsNull)
            case StructType():
                return StructType(
                    [StructField(one.name, replaced(one.dataType), one.nullable) for one in part]
                )
            case UserDefinedType() if holds_timestamps(part):
                return _StandIn(replaced(part.sqlType()), part.serialize, part.deserialize)
        return part

    return replaced(data_type)


class _StandIn(UserDefinedType):
    def __init__(
        self, stored: DataType, serialize: Callable[[Any], Any], deserialize: Callable[[Any], Any]
    ) -> None:
        vars(self).update(sqlType=lambda: stored, serialize=serialize, deserialize=deserialize)
