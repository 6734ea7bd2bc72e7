"""Warms a process up by doing the typical steps of a task before the first one arrives.

In the fork server this does the imports and builds the tables that libraries put off until their
first use. In a spare worker it takes the page faults of a new child, which otherwise make up most
of its first task.
"""

import importlib
import io
import json
import pickle
import sys
from typing import Any

_SCHEMA = {
    "type": "struct",
    "fields": [
        {"name": kind, "type": kind, "nullable": True, "metadata": {}}
        for kind in ("long", "string")
    ],
}


def rehearse() -> None:
    if "pandas" not in sys.modules or "pyarrow" not in sys.modules:
        return
    arrow: Any = sys.modules["pyarrow"]
    schema = sys.modules["pyspark.sql.types"].StructType.fromJson(json.loads(json.dumps(_SCHEMA)))
    function, schema = pickle.loads(sys.modules["pyspark.cloudpickle"].dumps((lambda x: x, schema)))
    arrow_schema = sys.modules["pyspark.sql.pandas.types"].to_arrow_schema(schema)

    stream = io.BytesIO()
    with arrow.ipc.new_stream(stream, arrow_schema) as writer:
        writer.write_batch(arrow.record_batch([[1], ["a"]], schema=arrow_schema))
    stream.seek(0)
    for batch in arrow.ipc.open_stream(stream):
        for column in batch.columns:
            arrow.array(map(function, column.to_pylist()), column.type)
            arrow.Array.from_pandas(column.to_pandas()).cast(column.type)
    importlib.invalidate_caches()
