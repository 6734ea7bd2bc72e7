"""Every name in PySpark that Hearth patches, or uses although it is no public API.

Each is pinned by its signature, which the server checks at its start. Importing PySpark takes a
second, so the check reads the source instead, and this module needs only the standard library.
"""

import ast
import enum
import functools
import importlib
import inspect
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

ABSENT = "absent"
"""The signature of a name that Hearth adds."""

_NO_TASK = "no task can run"
_NO_UPLOADS = "a function does not find its session's uploads"
_NO_PLAIN_UDF = "a plain @udf cannot run over Arrow"
_NO_PROFILE = "the memory profiler does not say which library it lacks"
_UNCHECKED_MESSAGE = "a worker that misreads its init message waits for ever"
_MOVED_HOUR = "a timestamp in the repeated hour of autumn moves by an hour"
_LOST_KEY = "a map loses one of two keys that show the same time in the repeated hour"


@enum.unique
class Member(enum.Enum):
    """A place under the pyspark package, its signature, and what fails without it."""

    # Patched.
    CHECK_PYTHON_VERSION = (
        "worker_util:check_python_version",
        "(infile)",
        "a client on another Python is told to set variables that it does not have",
    )
    READ_COMMAND = ("worker_util:read_command", "(serializer, file)", _UNCHECKED_MESSAGE)
    READ_UDFS = (
        "worker:read_udfs",
        "(pickleSer, infile, eval_type, runner_conf, eval_conf)",
        _UNCHECKED_MESSAGE,
    )
    READ_UDTF = (
        "worker:read_udtf",
        "(pickleSer, infile, eval_type, runner_conf, eval_conf)",
        _UNCHECKED_MESSAGE,
    )
    SIMPLIFY_TRACEBACK = (
        "util:try_simplify_traceback",
        "(tb)",
        "a user's traceback begins with Hearth's frames",
    )
    NEW_STRING_TYPE = (
        "sql.types:StringType.__new__",
        ABSENT,
        "the string type of a PySpark 3.5 client has no collation",
    )
    TIMESTAMP_TO_INTERNAL = ("sql.types:TimestampType.toInternal", "(self, dt)", _MOVED_HOUR)
    MAP_FROM_INTERNAL = ("sql.types:MapType.fromInternal", "(self, obj)", _LOST_KEY)
    CONVERTER_TO_ROWS = (
        "sql.conversion:ArrowTableToRowsConversion._create_converter",
        "@staticmethod (dataType, *, none_on_identity=False, binary_as_bytes=True)",
        _MOVED_HOUR,
    )
    PREFERS_NUMPY = (
        "sql.conversion:ArrowArrayToPandasConversion._prefer_convert_numpy",
        "@classmethod (cls, spark_type, df_for_struct)",
        _MOVED_HOUR,
    )
    CONVERTER_TO_PANDAS = (
        "sql.pandas.types:_create_converter_to_pandas",
        "@functools.lru_cache(maxsize=64) (data_type, nullable=True, *, timezone=None, "
        "struct_in_pandas=None, error_on_duplicated_field_names=True, "
        "timestamp_utc_localized=True, ndarray_as_list=False, integer_object_nulls=False)",
        _MOVED_HOUR,
    )
    CONVERTER_FROM_PANDAS = (
        "sql.pandas.types:_create_converter_from_pandas",
        "@functools.lru_cache(maxsize=64) (data_type, *, timezone=None, "
        "error_on_duplicated_field_names=True, ignore_unexpected_complex_type_values=False, "
        "int_to_decimal_coercion_enabled=False)",
        _MOVED_HOUR,
    )
    SERIES_TO_INSTANTS = (
        "sql.pandas.types:_check_series_convert_timestamps_internal",
        "(s, timezone)",
        _MOVED_HOUR,
    )

    WRAP_MEMORY_PROFILER = ("worker:wrap_memory_profiler", "(f, eval_type, result_id)", _NO_PROFILE)
    NEW_MEMORY_PROFILER = (
        "sql.profiler:WorkerMemoryProfiler.__init__",
        "(self, accumulator, accumulator_v2, result_key, func_or_code)",
        _NO_PROFILE,
    )
    REPORT_EXCEPTION = (
        "util:handle_worker_exception",
        "(e, outfile, hide_traceback=None)",
        "a listener's error is lost, and a missing module gets no hint",
    )
    NEW_STATE_CLIENT = (
        "sql.streaming.stateful_processor_api_client:StatefulProcessorApiClient.__init__",
        "(self, state_server_port, key_schema, is_driver=False)",
        "transformWithState cannot reach its state",
    )
    SETUP_SPARK_FILES = ("worker_util:setup_spark_files", "(infile)", _NO_UPLOADS)

    # Only used.
    FILES_FOLDER = ("core.files:SparkFiles._root_directory", "None", _NO_UPLOADS)
    FILES_ON_WORKER = ("core.files:SparkFiles._is_running_on_worker", "False", _NO_UPLOADS)
    MAIN = ("worker:main", "@with_faulthandler (infile, outfile)", _NO_TASK)
    TO_ARROW_SCHEMA = (
        "sql.pandas.types:to_arrow_schema",
        "(schema, *, error_on_duplicated_field_names_in_struct=False, timezone=None, "
        "prefers_large_types=False)",
        "the fork server cannot start",
    )
    READ_INT = ("serializers:read_int", "(stream)", _NO_PLAIN_UDF)
    READ_SINGLE_UDF = (
        "worker:read_single_udf",
        "(pickleSer, infile, eval_type, runner_conf, udf_index)",
        _NO_PLAIN_UDF,
    )
    WRAP_KWARGS = ("worker:wrap_kwargs_support", "(f, args_offsets, kwargs_offsets)", _NO_PLAIN_UDF)
    FAIL_ON_STOP = ("util:fail_on_stopiteration", "(f)", _NO_PLAIN_UDF)
    TO_ARROW_TYPE = (
        "sql.pandas.types:to_arrow_type",
        "(dt, *, error_on_duplicated_field_names_in_struct=False, timezone=None, "
        "prefers_large_types=False)",
        _NO_PLAIN_UDF,
    )
    TO_LIST = (
        "sql.conversion:ArrowTableToRowsConversion._to_pylist",
        "@staticmethod (column)",
        _NO_PLAIN_UDF,
    )
    CONVERTER_FROM_ROWS = (
        "sql.conversion:LocalDataToArrowConversion._create_converter",
        "@staticmethod (dataType, nullable=True, *, none_on_identity=False, "
        "int_to_decimal_coercion_enabled=False)",
        _NO_PLAIN_UDF,
    )
    STREAM_SERIALIZER = (
        "sql.pandas.serializers:ArrowStreamSerializer.__init__",
        "(self, write_start_stream=False)",
        _NO_PLAIN_UDF,
    )
    INPUT_TYPE = ("worker:EvalConf.input_type", "@property (self)", _NO_PLAIN_UDF)
    BINARY_AS_BYTES = ("worker:RunnerConf.binary_as_bytes", "@property (self)", _NO_PLAIN_UDF)
    CONCURRENCY = ("worker:RunnerConf.arrow_concurrency_level", "@property (self)", _NO_PLAIN_UDF)
    INT_TO_DECIMAL = (
        "worker:RunnerConf.int_to_decimal_coercion_enabled",
        "@property (self)",
        _NO_PLAIN_UDF,
    )
    LARGE_TYPES = ("worker:RunnerConf.use_large_var_types", "@property (self)", _NO_PLAIN_UDF)
    LEGACY_PANDAS = (
        "worker:RunnerConf.use_legacy_pandas_udf_conversion",
        "@property (self)",
        _NO_PLAIN_UDF,
    )
    SAFE_CASTS = ("worker:RunnerConf.safecheck", "@property (self)", _NO_PLAIN_UDF)
    PLAIN_UDF = ("util:PythonEvalType.SQL_ARROW_BATCHED_UDF", "101", _NO_PLAIN_UDF)

    def __init__(self, place: str, signature: str, without: str) -> None:
        self.module, _, self.qualified_name = place.partition(":")
        self.signature = signature
        self.without = without

    def patch(self, replace: Callable[[Any], Any]) -> None:
        """Puts `replace(stock)` in place of PySpark's own, in this process.

        The replacement of a static or class method is a plain function, without `cls`.
        """
        if self in _patched:
            raise RuntimeError(f"{self} is patched already.")
        _patched.add(self)
        *classes, name = self.qualified_name.split(".")
        owner = functools.reduce(
            getattr, classes, importlib.import_module(f"pyspark.{self.module}")
        )
        stock = getattr(owner, name)
        replacement = replace(stock)
        if classes:
            unbound = isinstance(inspect.getattr_static(owner, name), staticmethod | classmethod)
            setattr(owner, name, staticmethod(replacement) if unbound else replacement)
            return
        # "from ... import" has left copies in other modules.
        for module_name, module in list(sys.modules.items()):
            if module_name.startswith("pyspark.") and vars(module).get(name) is stock:
                setattr(module, name, replacement)

    def __str__(self) -> str:
        return f"pyspark.{self.module}.{self.qualified_name}"


_patched: set[Member] = set()


def mismatches(pyspark_folder: str) -> list[str]:
    """A sentence for each member that differs in this package, which may lie in a zip file."""
    parse = functools.cache(lambda module: ast.parse(_source(Path(pyspark_folder), module)))
    problems = []
    for member in Member:
        try:
            found = _signature(parse(member.module), member.qualified_name)
        except (OSError, KeyError, SyntaxError) as error:
            found = f"unreadable ({error})"
        if found != member.signature:
            problems.append(
                f"{member} should be {member.signature} but is {found}. "
                f"Without it, {member.without}."
            )
    return problems


def _source(package: Path, module: str) -> bytes:
    file = package / f"{module.replace('.', '/')}.py"
    archive = next((parent for parent in file.parents if parent.is_file()), None)
    if archive is None:
        return file.read_bytes()
    with zipfile.ZipFile(archive) as opened:
        return opened.read(file.relative_to(archive).as_posix())


def _signature(module: ast.Module, qualified_name: str) -> str:
    """A function's decorators and parameters without their annotations, or a constant's value."""
    node: Any = module
    for name in qualified_name.split("."):
        # The last definition counts: overloads come before it.
        node = {_name_of(statement): statement for statement in node.body}.get(name)
        if node is None:
            return ABSENT
    if isinstance(node, ast.ClassDef):
        return "a class"
    if not isinstance(node, ast.FunctionDef):
        return ast.unparse(node.value)
    for part in ast.walk(node.args):
        if isinstance(part, ast.arg):
            part.annotation = None
    decorators = "".join(f"@{ast.unparse(decorator)} " for decorator in node.decorator_list)
    return f"{decorators}({ast.unparse(node.args)})"


def _name_of(statement: ast.stmt) -> str | None:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return None
