"""Without --delta, what only Delta can do fails as it does in Spark, and names the flag."""

import pytest
from pyspark.errors import (
    AnalysisException,
    ParseException,
    PySparkException,
    UnsupportedOperationException,
)
from pyspark.sql import functions as F

OPERATION = "UNSUPPORTED_FEATURE.TABLE_OPERATION"
NO_SOURCE = "DATA_SOURCE_NOT_FOUND"
MERGE = "MERGE INTO no_delta USING (SELECT 1) ON true WHEN MATCHED THEN DELETE"


@pytest.fixture(autouse=True)
def table(spark):
    spark.sql("CREATE TABLE no_delta (id long)")
    yield
    spark.sql("DROP TABLE no_delta")


def fails_with_advice(kind, condition, action):
    with pytest.raises(kind) as caught:
        action()
    assert caught.value.getCondition() == condition
    assert caught.value.getMessage().partition("JVM stacktrace")[0].count("--delta") == 1


def test_a_statement_names_the_flag(spark):
    for statement, kind, condition in [
        (MERGE, UnsupportedOperationException, OPERATION),
        ("UPDATE no_delta SET id = 1", UnsupportedOperationException, OPERATION),
        ("DELETE FROM no_delta", AnalysisException, OPERATION),
        ("restore TABLE no_delta TO VERSION AS OF 0", ParseException, "PARSE_SYNTAX_ERROR"),
        ("CREATE TABLE never (id int) USING DELTA", PySparkException, NO_SOURCE),
        ("SELECT * FROM delta.`/absent`", AnalysisException, "TABLE_OR_VIEW_NOT_FOUND"),
    ]:
        fails_with_advice(kind, condition, lambda text=statement: spark.sql(text).collect())


def test_a_frame_names_the_flag(spark, tmp_path):
    merge = spark.range(1).mergeInto("no_delta", F.lit(True)).whenMatched().delete()
    fails_with_advice(UnsupportedOperationException, OPERATION, merge.merge)
    writer, reader = spark.range(1).write.format("delta"), spark.read.format("delta")
    fails_with_advice(PySparkException, NO_SOURCE, lambda: writer.save(str(tmp_path)))
    fails_with_advice(PySparkException, NO_SOURCE, lambda: reader.load(str(tmp_path)).schema)


def test_their_neighbours_do_not(spark):
    for statement in [
        "ALTER TABLE no_delta DROP COLUMN id",
        "RESTART TABLE no_delta",
        "CREATE TABLE never (id int) USING gamma",
        "SELECT * FROM delta.absent",
    ]:
        with pytest.raises(PySparkException) as caught:
            spark.sql(statement).collect()
        assert "--delta" not in str(caught.value)
