"""A timestamp in the hour that is repeated when clocks go back keeps its instant in Python."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pytest
from probes import PREFIX
from pyspark.errors import PythonException
from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql.datasource import DataSource, DataSourceReader

ZONE = "America/New_York"
ZONES = {PREFIX + "TZ": ZONE, "spark.sql.session.timeZone": ZONE}
FIRST, SECOND = 1_730_611_800, 1_730_615_400  # Both are 01:30 there.
SECONDS = [FIRST - 3600, FIRST, SECOND, None, SECOND + 60, FIRST + 60, SECOND + 3600]
NESTED = """named_struct(
    'a', array(t, null, t + INTERVAL 1 HOUR), 'm', map('k', t),
    'k', map(nvl(t, timestamp_seconds(0)), id), 's', named_struct('t', t, 'text', 'x'))"""
LEGACY = "spark.sql.legacy.execution.{}.pandas.conversion.enabled"


@pytest.fixture(scope="module")
def spark(server):
    """One for the module, since a session with a zone of its own waits for a new worker."""
    session = SparkSession.builder.remote(server.connect_url).config(map=ZONES).create()
    yield session
    session.stop()


@pytest.fixture
def frame(spark):
    return moments(spark)


@pytest.fixture
def legacy(connect, monkeypatch):
    """PySpark runs a table function in the active session, whichever one its table is from."""

    def open_session(kind):
        session = connect(options={**ZONES, LEGACY.format(kind): "true"})
        monkeypatch.setattr(type(session), "active", lambda: session)
        return session

    return open_session


def moments(spark):
    values = ", ".join("null" if one is None else f"{one}.25" for one in SECONDS)
    moment = f"timestamp_seconds(array({values})[int(id)]) AS t"
    rows = spark.range(0, len(SECONDS), 1, 1).selectExpr("id", moment)
    return rows.withColumn("n", F.expr(NESTED))


def instants(frame):
    """JSON shows each timestamp with its offset."""
    return sorted(row[0] for row in frame.select(F.to_json(F.struct("id", "t", "n"))).collect())


def seconds(frame, column):
    return [row[0] for row in frame.select(column.cast("long")).collect()]


def scalar(make):
    def apply(frame):
        schema = frame.schema.toNullable()
        return frame.withColumns({name: make(schema[name].dataType)(name) for name in "tn"})

    return apply


def table_function(use_arrow):
    def apply(frame):
        @F.udtf(returnType=frame.schema, useArrow=use_arrow)
        class Same:
            def eval(self, row):
                yield tuple(row)

        return Same(frame.asTable())

    return apply


def families():
    def series(values: pd.Series) -> pd.Series:
        return values

    def iterator(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        yield from batches

    def arrays(values: pa.Array) -> pa.Array:
        return values

    def aggregate(frame):
        def only(values: pd.Series) -> object:
            return values.iloc[0]

        moment = F.pandas_udf(only, "timestamp")
        boxed = F.pandas_udf(only, f"array<{frame.schema['n'].dataType.simpleString()}>")
        return frame.groupBy("id").agg(moment("t").alias("t"), boxed(F.array("n"))[0].alias("n"))

    def window(frame):
        def only(values: pd.Series) -> object:
            return values.iloc[0]

        one_row = Window.partitionBy(F.col("id") % 1).orderBy("id").rowsBetween(0, 0)
        return frame.withColumn("t", F.pandas_udf(only, "timestamp")("t").over(one_row))

    def cogrouped(frame):
        both = frame.sparkSession.range(1).groupBy().cogroup(frame.groupBy())
        return both.applyInPandas(lambda left, right: right, frame.schema)

    return {
        "pickle": scalar(lambda kind: F.udf(lambda value: value, kind, useArrow=False)),
        "arrow_udf": scalar(lambda kind: F.arrow_udf(arrays, kind)),
        "optimized": scalar(lambda kind: F.udf(lambda value: value, kind, useArrow=True)),
        "pandas": scalar(lambda kind: F.pandas_udf(series, kind)),
        "iterator": scalar(lambda kind: F.pandas_udf(iterator, kind)),
        "map": lambda frame: frame.mapInPandas(lambda frames: frames, frame.schema),
        "grouped": lambda frame: frame.groupBy().applyInPandas(
            lambda rows: rows.sort_values("id", ascending=False), frame.schema
        ),
        "cogrouped": cogrouped,
        "aggregate": aggregate,
        "window": window,
        "udtf": table_function(use_arrow=False),
        "optimized_udtf": table_function(use_arrow=True),
    }


@pytest.mark.parametrize("family", families())
def test_each_family_returns_what_it_was_given(frame, family):
    assert instants(families()[family](frame)) == instants(frame)


@pytest.mark.extended
@pytest.mark.parametrize(
    ("family", "kind"), [("optimized", "pythonUDF"), ("optimized_udtf", "pythonUDTF")]
)
def test_under_the_legacy_pandas_conversion(legacy, family, kind):
    frame = moments(legacy(kind))
    assert instants(families()[family](frame)) == instants(frame)


@pytest.mark.extended
def test_a_legacy_table_function_that_answers_late(legacy):
    frame = moments(legacy("pythonUDTF"))
    frame.sparkSession.conf.set("spark.sql.shuffle.partitions", 1)

    @F.udtf(returnType="t timestamp", useArrow=True)
    class Previous:
        kept = None

        def eval(self, row):
            if self.kept is not None:
                yield (self.kept,)
            self.kept = row["t"]

    @F.udtf(returnType="t timestamp", useArrow=True)
    class Last:
        def eval(self, row):
            self.kept = row["t"]

        def terminate(self):
            yield (self.kept,)

    def rows(*ids):
        return frame.where(F.col("id").isin(*ids)).select("id", "t").asTable()

    moment = F.col("t")
    assert seconds(Previous(rows(1, 4)), moment) == [FIRST]
    assert seconds(Last(rows(1, 4).partitionBy("id")), moment) == [FIRST, SECOND + 60]
    with pytest.raises(PythonException, match="nothing tells which is meant"):
        Last(rows(1, 2).partitionBy("id")).collect()


@pytest.mark.parametrize("use_arrow", [False, True])
def test_a_function_sees_and_can_choose_the_pass(frame, use_arrow):
    both = frame.where("id IN (1, 2)")
    seen = F.udf(lambda moment: int(moment.timestamp()), "long", useArrow=use_arrow)
    other = F.udf(lambda one: one.replace(fold=1 - one.fold), "timestamp", useArrow=use_arrow)
    assert seconds(both, seen("t")) == [FIRST, SECOND]
    assert seconds(both, other("t")) == [SECOND, FIRST]


def test_a_pandas_result_follows_its_row(frame):
    hour = F.pandas_udf(lambda moments: moments.dt.floor("h"), "timestamp")
    assert seconds(frame, hour("t")) == [one and one - one % 3600 for one in SECONDS]


def test_each_of_two_results_follows_its_own_argument(frame):
    hour = F.pandas_udf(lambda moments: moments.dt.floor("h"), "timestamp")
    trip = frame.where("id = 1").withColumn("end", F.expr("t + INTERVAL 70 MINUTES"))
    row = trip.select(hour("t").cast("long"), hour("end").cast("long")).first()
    assert tuple(row) == (FIRST - 1800, SECOND - 1800)


def test_a_value_from_another_row_keeps_its_pass(frame):
    filled = F.pandas_udf(lambda moments: moments.ffill(), "timestamp")
    assert seconds(frame.where("id IN (1, 3)"), filled("t")) == [FIRST, FIRST]


def test_an_unbounded_windows_result_is_traced_by_its_value(frame):
    def last(values: pd.Series) -> object:
        return values.iloc[-1]

    rows = Window.partitionBy(F.col("id") % 1).orderBy("id")
    whole = rows.rowsBetween(Window.unboundedPreceding, Window.unboundedFollowing)
    latest = F.pandas_udf(last, "timestamp")("t").over(whole)
    assert seconds(frame.where("id IN (1, 4)"), latest) == [SECOND + 60] * 2


def test_one_group_does_not_decide_the_next_ones_pass(frame):
    def least(values: pd.Series) -> object:
        return values.min()

    groups = frame.where("id IN (1, 2, 6)").coalesce(1).groupBy(F.col("id") > 1)
    leasts = groups.agg(F.pandas_udf(least, "timestamp")("t").alias("t"))
    assert sorted(seconds(leasts, F.col("t"))) == [FIRST, SECOND]


@pytest.mark.parametrize("move", ["distinct", "next"])
def test_a_pandas_result_that_cannot_be_traced_is_refused(frame, move):
    def moved(rows):
        values = rows.t.dropna().unique()[::-1] if move == "distinct" else rows.t.shift(-1)
        return pd.DataFrame({move: values})

    with pytest.raises(PythonException, match="nothing tells which is meant"):
        frame.groupBy().applyInPandas(moved, f"`{move}` timestamp").collect()


@pytest.mark.parametrize("kind", ["pickle", "optimized", "pandas"])
def test_a_map_never_loses_a_key(frame, kind):
    maps = F.expr("array(map(t, 1, t + INTERVAL 1 HOUR, 2))")
    with pytest.raises(PythonException, match="a dict would lose one"):
        families()[kind](frame.where("id = 1").withColumn("n", maps)).collect()


@pytest.mark.extended
def test_a_data_source_and_a_stateful_function(spark, tmp_path):
    class Reader(DataSourceReader):
        def read(self, partition):
            from datetime import datetime

            yield from ((datetime.fromtimestamp(one),) for one in (FIRST, SECOND))

    class Moments(DataSource):
        def schema(self):
            return "t timestamp"

        def reader(self, schema):
            return Reader()

    spark.dataSource.register(Moments)
    spark.read.format("Moments").load().write.parquet(str(tmp_path / "t"))
    stream = spark.readStream.schema("t timestamp").parquet(str(tmp_path / "t"))
    passed = (
        stream.withColumn("key", F.lit(0))
        .groupBy("key")
        .applyInPandasWithState(
            lambda key, frames, state: (rows[["t"]] for rows in frames),
            *("t timestamp", "n long", "update", "NoTimeout"),
        )
    )
    writer = passed.writeStream.outputMode("update").format("memory").queryName("moments")
    assert writer.trigger(availableNow=True).start().awaitTermination(60)
    assert sorted(seconds(spark.table("moments"), F.col("t"))) == [FIRST, SECOND]
