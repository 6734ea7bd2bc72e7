"""Sets that data teams pin, from the real index. Each runs functions, or says what to change."""

import importlib
import sys

import pandas as pd
import pytest
from harness import eventually
from pyspark.errors import PySparkException
from pyspark.sql import functions as F
from pyspark.sql.datasource import DataSource, DataSourceReader
from pyspark.sql.streaming import StatefulProcessor

from packages.steps import PACKAGES, environment_of

pytestmark = [
    pytest.mark.extended,
    pytest.mark.timeout(600),
    pytest.mark.skipif(sys.version_info >= (3, 12), reason="the old releases have no wheels"),
]

# Each set with a module to import. These replace what workers need, so they run streams too.
REPLACING = {
    "numpy==1.23.5 pandas==2.2.0 pyarrow==18.1.0 grpcio==1.63.0 zstandard==0.22.0": "grpc",
    "scikit-learn==1.3.2 scipy==1.11.4": "sklearn.linear_model",
    "pandas>=3 protobuf==6.33.5": "pandas",
}
ADDING = {
    "numpy==1.26.4 pandas==2.2.3 openpyxl==3.1.2": "openpyxl",
    "numpy==2.0.2 pyarrow==18.1.0": "pyarrow.parquet",
    "lightgbm==4.5.0 scipy==1.11.4": "lightgbm",
    "shapely==2.0.6 h3==3.7.7": "shapely",
    "requests==2.28.2 urllib3==1.26.18 beautifulsoup4==4.12.3 lxml==5.2.2": "lxml.etree",
    "pydantic==1.10.13 sqlalchemy==1.4.52 psycopg2-binary==2.9.9": "psycopg2",
    "pydantic>=2 openai tenacity": "openai",
    "duckdb==1.1.3 python-dateutil==2.8.2 pytz==2023.3": "duckdb",
}
REFUSED = {
    "pandas==1.5.3 numpy==1.23.5": "PySpark needs pandas 2.2.0 or newer.*1.5.3",
    "pandas==2.1.2": "PySpark needs pandas 2.2.0 or newer.*2.1.2",
    "pandas==2.0.3 pyarrow==14.0.1 protobuf==4.24.1": "needs pandas.*needs protobuf.*needs pyarrow",
    "grpcio==1.62.2": "PySpark needs grpcio 1.63.0 or newer.*1.62.2",
    "protobuf==5.29.5": "PySpark needs protobuf 6.33.5 or newer.*5.29.5",
    "mlflow-skinny==2.9.2": "needs protobuf 6.33.5(?s:.*)mlflow-skinny",
    "opentelemetry-proto==1.27.0": "needs protobuf 6.33.5(?s:.*)opentelemetry-proto",
    "numpy==1.26.4 pyarrow>=26": "NumPy 1, which works only with pyarrow<26",
    "psycopg2==2.9.9": "addArtifacts.*allow-source-builds",
    "scikit-learn==1.3.2 numpy>=2": "scikit-learn==1.3.2 depends on numpy",
}


def build(server, spark, packages):
    spark.conf.set(PACKAGES, packages)
    eventually(lambda: environment_of(server, spark).get("state") in ("READY", "FAILED"), 500)


def run_queries(spark, module):
    def seen():
        return importlib.import_module(module).__name__

    @F.udtf(returnType="seen string")
    class Table:
        def eval(self):
            yield (seen(),)

    class Reader(DataSourceReader):
        def read(self, partition):
            yield (seen(),)

    class Source(DataSource):
        def schema(self):
            return "seen string"

        def reader(self, schema):
            return Reader()

    spark.dataSource.register(Source)
    rows = spark.range(0, 1, 1, 1).withColumn("at", F.current_timestamp())
    frames = [
        rows.select(F.udf(lambda _: seen(), useArrow=False)("at")),
        rows.select(F.udf(lambda _: seen(), useArrow=True)("at")),
        rows.select(F.pandas_udf(lambda at: at.map(lambda _: seen()), "string")("at")),
        rows.groupBy("id").applyInPandas(lambda _: pd.DataFrame({"s": [seen()]}), "s string"),
        rows.select(F.lit(module).alias("s")).mapInArrow(lambda batches: batches, "s string"),
        Table(),
        spark.read.format("Source").load(),
    ]
    assert [frame.collect()[0][0] for frame in frames] == [module] * len(frames)


def run_stream(spark, folder):
    class Processor(StatefulProcessor):
        def init(self, handle):
            self.state = handle.getValueState("last", "line string")

        def handleInputRows(self, key, rows, timerValues):
            self.state.update(key)
            yield pd.DataFrame({"line": [self.state.get()[0]]})

    (folder / "in").mkdir()
    (folder / "in/one.txt").write_text("line")
    provider = "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider"
    spark.conf.set("spark.sql.streaming.stateStore.providerClass", provider)
    lines = spark.readStream.text(str(folder / "in")).groupBy("value")
    kept = lines.transformWithStateInPandas(Processor(), "line string", "update", "none")
    writer = kept.writeStream.outputMode("update").foreachBatch(
        lambda batch, number: (folder / f"out{number}").write_text(batch.toPandas().line.sum())
    )
    assert writer.trigger(availableNow=True).start().awaitTermination(90)
    assert (folder / "out0").read_text() == "line"


@pytest.mark.parametrize(("packages", "module"), (REPLACING | ADDING).items())
def test_a_set_runs_functions(connect, server, tmp_path, packages, module):
    spark = connect(options={"spark.sql.shuffle.partitions": "1"})
    build(server, spark, packages)
    run_queries(spark, module)
    if packages in REPLACING:
        run_stream(spark, tmp_path)


@pytest.mark.parametrize(("packages", "advice"), REFUSED.items())
def test_a_set_is_refused_with_what_to_change(spark, packages, advice):
    spark.conf.set(PACKAGES, packages)
    with pytest.raises(PySparkException, match=advice) as refused:
        spark.range(1).select(F.udf(lambda _: "")("id")).collect()
    assert refused.value.getCondition() == "PYTHON_ENVIRONMENT_UNAVAILABLE"
    assert len(refused.value.getMessage().partition("JVM stacktrace")[0]) < 1500
