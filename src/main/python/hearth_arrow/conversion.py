"""Converts between Arrow arrays and lists of Python values, with the same results as PySpark."""

from collections.abc import Callable
from typing import Any

from pyspark.sql.conversion import ArrowTableToRowsConversion, LocalDataToArrowConversion
from pyspark.sql.pandas.types import to_arrow_type
from pyspark.sql.types import BinaryType, DataType, DoubleType, FloatType, IntegralType, StringType


def from_arrow(data_type: DataType, conf: Any) -> Callable[[Any], list[Any]]:
    """How an Arrow array of this type becomes the values that a function is called with."""
    to_list = ArrowTableToRowsConversion._to_pylist
    if isinstance(data_type, IntegralType | DoubleType | FloatType):
        # NumPy would turn a null into NaN.
        return lambda array: to_list(array) if array.null_count else array.to_numpy().tolist()
    convert = ArrowTableToRowsConversion._create_converter(
        data_type, none_on_identity=True, binary_as_bytes=conf.binary_as_bytes
    )
    if convert is None or (isinstance(data_type, BinaryType) and conf.binary_as_bytes):
        return to_list
    return lambda array: [convert(value) for value in to_list(array)]


def to_arrow(data_type: DataType, conf: Any) -> Callable[[list[Any]], Any]:
    """How a function's results become an Arrow array of this type."""
    import pyarrow as pa

    arrow_type = to_arrow_type(
        data_type, timezone="UTC", prefers_large_types=conf.use_large_var_types
    )
    convert = LocalDataToArrowConversion._create_converter(
        data_type,
        none_on_identity=True,
        int_to_decimal_coercion_enabled=conf.int_to_decimal_coercion_enabled,
    )
    unchanged = _unchanged_classes(data_type)

    def write(values: list[Any]) -> Any:
        if convert is not None and not (unchanged and unchanged.issuperset(map(type, values))):
            values = [convert(value) for value in values]
        try:
            return pa.array(values, type=arrow_type)
        except pa.ArrowInvalid:
            return pa.array(values).cast(arrow_type, safe=conf.safecheck)

    return write


def _unchanged_classes(data_type: DataType) -> set[type]:
    """The exact classes whose values PySpark's converter returns as they are."""
    if isinstance(data_type, StringType):
        return {str, type(None)}
    if isinstance(data_type, BinaryType):
        return {bytes, type(None)}
    return set()
