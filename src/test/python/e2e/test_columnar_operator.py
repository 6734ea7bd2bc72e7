"""What users see of the operator: batches, metrics, errors, and plans that it must fit into."""

import copyreg
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
from pyspark.errors import PythonException
from pyspark.ml.functions import array_to_vector
from pyspark.ml.linalg import VectorUDT
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, StringType
from random_tables import OPERATOR, SWITCH, plan

ROWS = 200_000
ARROW = "spark.sql.execution.arrow."


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    file = tmp_path_factory.mktemp("operator") / "t.parquet"
    texts = [f"{row:0100}" for row in range(ROWS)]
    parquet.write_table(pa.table({"id": range(ROWS), "s": texts}), file)
    return str(file)


@pytest.fixture
def frame(spark, path):
    return spark.read.parquet(path)


def plus_one():
    return F.udf(lambda x: x + 1, "long", useArrow=True)


def batch_sizes(frame, column="id"):
    @F.arrow_udf("long")
    def size(values: pa.Array) -> pa.Array:
        return pa.repeat(len(values), len(values))

    return {row[0] for row in frame.select(size(column)).distinct().collect()}


def test_batches_start_small_and_grow(frame):
    sizes = batch_sizes(frame)
    assert 8192 in sizes and max(sizes) == 57_344


def test_results_of_unknown_size_get_no_more_rows_than_in_spark(frame):
    @F.arrow_udf("string")
    def size(values: pa.Array) -> pa.Array:
        return pa.repeat(str(len(values)), len(values))

    assert frame.select(F.max(size("id").cast("int"))).first()[0] == 8192


def test_a_batch_has_the_rows_that_the_user_set(spark, frame):
    spark.conf.set(ARROW + "maxRecordsPerBatch", "30000")
    assert batch_sizes(frame) == {30_000, ROWS % 30_000}


def test_a_batch_ends_with_the_row_that_fills_it(spark, frame):
    spark.conf.set(ARROW + "maxRecordsPerBatch", "0")
    spark.conf.set(ARROW + "maxBytesPerBatch", "1041250")  # 10,000 times 104 bytes and a bit.
    assert batch_sizes(frame, "s") == {10_000}


def test_the_usual_python_metrics_are_reported(frame):
    result = frame.select(F.sum(plus_one()("id")))
    assert result.collect()[0][0] == ROWS * (ROWS + 1) // 2
    (node,) = (one for one in result.executionInfo.metrics._metrics if one.name == OPERATOR)
    metrics = {metric.name: metric.value for metric in node.metrics}
    assert metrics["pythonNumRowsReceived"] == ROWS
    assert 8 * ROWS < metrics["pythonDataSent"] < 9 * ROWS, "only the argument is sent"
    assert metrics["pythonDataReceived"] > 8 * ROWS
    assert metrics["pythonTotalTime"] > 0


def test_explain_names_the_operator_before_an_adaptive_query_runs(frame):
    text = plan(frame.select(F.sum(plus_one()("id"))))
    assert "isFinalPlan=false" in text and OPERATOR in text


def test_an_early_limit_above_the_udf(frame):
    rows = frame.withColumn("r", plus_one()("id")).where("r % 2 = 0").limit(3)
    assert OPERATOR in plan(rows)
    assert [(row.id, int(row.s), row.r) for row in rows.collect()] == [
        (i, i, i + 1) for i in (1, 3, 5)
    ]


def test_no_arguments_and_several_of_every_sort(frame):
    seven = F.udf(lambda: 7, "long", useArrow=True)
    mixed = F.udf(lambda a, b, c, d: f"{a} {b} {c} {int(d)}", "string", useArrow=True)
    assert frame.select(F.sum(seven())).first()[0] == 7 * ROWS
    result = frame.select("id", mixed(F.lit("x"), "id", d="s", c=F.col("id") * 2).alias("r"))
    assert result.where("r = concat_ws(' ', 'x', id, id * 2, id)").count() == ROWS


def test_unions_joins_and_subqueries(spark, frame):
    spark.udf.register("next", plus_one())
    frame.createOrReplaceTempView("t")
    query = spark.sql(
        """WITH u AS (SELECT next(id) AS n FROM t
                      UNION ALL SELECT next(id + (SELECT min(id) FROM t)) FROM t)
           SELECT count(*), sum(n - m) FROM u JOIN (SELECT next(id) AS m FROM t) ON n = m"""
    )
    assert tuple(query.first()) == (2 * ROWS, 0)


def test_a_user_defined_type_is_cached_passed_and_returned(spark):
    vectors = spark.range(50).select("id", array_to_vector(F.array("id", "id")).alias("v")).cache()
    result = vectors.withColumn("r", F.udf(lambda v: v * 2, VectorUDT(), useArrow=True)("v"))
    assert OPERATOR in plan(result)
    rows = result.collect()
    vectors.unpersist()
    assert sorted((row.v[0], row.r[1]) for row in rows) == [(i, 2 * i) for i in range(50)]


def test_an_error_shows_the_users_frame_first(frame):
    def divide(value):
        return 1 // value

    with pytest.raises(PythonException, match="ZeroDivisionError") as raised:
        frame.select(F.udf(divide, "long", useArrow=True)("id")).collect()
    assert "in divide" in str(raised.value) and "hearth_arrow" not in str(raised.value)


def test_an_iterator_that_drops_rows_fails(frame):
    @F.pandas_udf("long")
    def lossy(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        yield from (values[1:] for values in batches)

    with pytest.raises(PythonException, match="RESULT_ROWS_MISMATCH"):
        frame.select(F.sum(lossy("id"))).collect()


@pytest.mark.parametrize("enabled", ["true", "false"])
@pytest.mark.parametrize(
    "limit", [("maxRecordsPerOutputBatch", "3000"), ("maxBytesPerOutputBatch", "30000")]
)
def test_results_of_uneven_size_are_cut_without_loss(spark, frame, enabled, limit):
    @F.pandas_udf("long")
    def uneven(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        for values in batches:
            yield from (values[:10], values[10:])

    spark.conf.set(SWITCH, enabled)
    spark.conf.set(ARROW + limit[0], limit[1])
    assert frame.where(uneven("id") == F.col("id")).count() == ROWS


@pytest.mark.parametrize("enabled", ["true", "false"])
@pytest.mark.parametrize("codec", ["lz4", "zstd"])
def test_a_column_of_nulls_survives_compression(spark, frame, enabled, codec):
    spark.conf.set(SWITCH, enabled)
    spark.conf.set(ARROW + "compression.codec", codec)
    same = F.udf(lambda text: text, "string", useArrow=True)
    nulls = frame.where("id < 3").select(same(F.when(F.col("id") < 0, F.col("s"))))
    assert [row[0] for row in nulls.collect()] == [None] * 3


@pytest.mark.parametrize("nested", [False, True])
def test_a_string_type_as_pyspark_3_pickles_it(frame, monkeypatch, nested):
    def without_collation(_):
        return copyreg.__newobj__, (StringType,)

    monkeypatch.setattr(StringType, "__reduce__", without_collation, raising=False)

    def texts(values: pd.Series) -> pd.Series:
        return values.map(lambda value: [str(value)] if nested else str(value))

    function = F.pandas_udf(texts, ArrayType(StringType()) if nested else StringType())
    assert frame.where("id = 7").select(function("id")).first()[0] == (["7"] if nested else "7")
