"""A timestamp in the hour that repeats when clocks go back keeps its instant, or is refused."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pytest
from probes import PREFIX
from pyspark.errors import PythonException, StreamingQueryException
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
REFUSAL = f"2024-11-03 01:3.* occurs twice in {ZONE}"
PANDAS = ["pandas", "iterator", "map", "grouped", "cogrouped", "aggregate", "window"]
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


@pytest.mark.parametrize("family", [one for one in families() if one not in PANDAS])
def test_each_family_without_pandas_returns_what_it_was_given(frame, family):
    assert instants(families()[family](frame)) == instants(frame)


def assert_refuses_only_the_repeated_hour(frame, family):
    with pytest.raises(PythonException, match=REFUSAL):
        families()[family](frame).collect()
    # The first row's array holds a time in the repeated hour.
    others = frame.where("id IN (0, 3, 6)")
    assert instants(families()[family](others)) == instants(others)


@pytest.mark.parametrize("family", PANDAS)
def test_each_pandas_family_refuses_an_ambiguous_result(frame, family):
    assert_refuses_only_the_repeated_hour(frame, family)


@pytest.mark.extended
@pytest.mark.parametrize(
    ("family", "kind"), [("optimized", "pythonUDF"), ("optimized_udtf", "pythonUDTF")]
)
def test_under_the_legacy_pandas_conversion(legacy, family, kind):
    assert_refuses_only_the_repeated_hour(moments(legacy(kind)), family)


@pytest.mark.extended
def test_a_time_that_a_legacy_table_function_computes_is_refused(legacy):
    @F.udtf(returnType="t timestamp", useArrow=True)
    class Later:
        def eval(self, row):
            yield (row["t"] + pd.Timedelta(hours=1),)

    with pytest.raises(PythonException, match=REFUSAL):
        Later(moments(legacy("pythonUDTF")).where("id = 0").select("t").asTable()).collect()


@pytest.mark.parametrize("use_arrow", [False, True])
def test_a_function_sees_and_can_choose_the_pass(frame, use_arrow):
    both = frame.where("id IN (1, 2)")
    seen = F.udf(lambda moment: int(moment.timestamp()), "long", useArrow=use_arrow)
    other = F.udf(lambda one: one.replace(fold=1 - one.fold), "timestamp", useArrow=use_arrow)
    assert seconds(both, seen("t")) == [FIRST, SECOND]
    assert seconds(both, other("t")) == [SECOND, FIRST]


def test_a_value_that_replaces_one_of_the_same_local_time_is_refused(frame):
    following = F.pandas_udf(lambda moments: moments.shift(-1), "timestamp")
    with pytest.raises(PythonException, match=REFUSAL):
        seconds(frame.where("id IN (1, 2)"), following("t"))


def test_a_nested_timestamp_keeps_its_instant_unless_it_is_computed(frame):
    both = frame.where("id = 1").selectExpr("array(t, t + INTERVAL 1 HOUR) AS a")

    def first_after(change):
        changed = F.pandas_udf(lambda arrays: arrays.map(change), "array<timestamp>")
        return seconds(both, changed("a")[0])

    assert first_after(lambda array: array[::-1]) == [SECOND]
    with pytest.raises(PythonException, match=REFUSAL):
        first_after(lambda array: [array[0] + pd.Timedelta(minutes=1)])


@pytest.mark.parametrize(("first", "chosen"), [(True, FIRST), (False, SECOND)])
def test_a_pandas_function_chooses_by_giving_a_zone(frame, first, chosen):
    placed = F.pandas_udf(lambda times: times.dt.tz_localize(ZONE, ambiguous=first), "timestamp")
    assert seconds(frame.where("id IN (1, 2)"), placed("t")) == [chosen, chosen]


@pytest.mark.parametrize("kind", ["pickle", "optimized", "pandas"])
def test_a_map_never_loses_a_key(frame, kind):
    maps = F.expr("array(map(t, 1, t + INTERVAL 1 HOUR, 2))")
    with pytest.raises(PythonException, match="a dict would lose one"):
        families()[kind](frame.where("id = 1").withColumn("n", maps)).select("n").collect()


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
    assert sorted(seconds(spark.read.parquet(str(tmp_path / "t")), F.col("t"))) == [FIRST, SECOND]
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
    with pytest.raises(StreamingQueryException, match=REFUSAL):
        writer.trigger(availableNow=True).start().awaitTermination(60)
