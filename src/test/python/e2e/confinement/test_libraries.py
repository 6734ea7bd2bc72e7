"""Delta, pyspark.ml, the pandas API and the usual libraries work for a confined user."""

import pytest
from packages.steps import PACKAGES
from pyspark.errors import PySparkException
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.classification import RandomForestClassifier
from pyspark.ml.feature import VectorAssembler
from pyspark.sql.connect import proto
from worker_probes import in_worker

from confinement.site import refusal
from confinement.ways import analyze

pytestmark = [pytest.mark.extended, pytest.mark.timeout(900)]


def ids(frame):
    return sorted(row.id for row in frame.collect())


def test_deltas_commands(server, connect):
    spark = connect()
    for statement in (
        "CREATE TABLE log (id long) USING delta TBLPROPERTIES (delta.enableChangeDataFeed = true)",
        "INSERT INTO log VALUES (1), (2)",
        "MERGE INTO log USING (SELECT 3 id) s ON log.id = s.id WHEN NOT MATCHED THEN INSERT *",
        "DELETE FROM log WHERE id = 1",
        "OPTIMIZE log",
        "VACUUM log",
        "CREATE TABLE log_clone SHALLOW CLONE log",
        "CREATE TABLE delta.`logs/own` USING delta AS SELECT * FROM log VERSION AS OF 1",
        "RESTORE TABLE delta.`logs/own` TO VERSION AS OF 0",
    ):
        spark.sql(statement)
    spark.sql("GRANT SELECT ON TABLE log_clone TO cy")
    with pytest.raises(PySparkException, match="shallow clone needs SELECT on its source"):
        ids(connect("cy").table("log_clone"))
    spark.sql("GRANT SELECT ON TABLE log TO cy")
    assert ids(connect("cy").table("log_clone")) == [2, 3]
    assert ids(spark.sql("SELECT * FROM table_changes('log', 2, 2)")) == [3]
    writer = spark.readStream.format("delta").load("logs/own").writeStream.format("delta")
    writer.trigger(availableNow=True).toTable(
        "log_copy", checkpointLocation="logs/checkpoint"
    ).awaitTermination(120)
    assert ids(spark.table("log_copy")) == [1, 2]


def test_deltas_own_client(server, spark, tmp_path, deltas_client):
    from delta import DeltaTable
    from delta.connect.proto import DeltaRelation

    spark.range(2).write.format("delta").save("by-client")
    table = DeltaTable.forPath(spark, "by-client")

    def merge(source):
        return (
            table.alias("old").merge(source, "old.id = new.id").whenNotMatchedInsertAll().execute()
        )

    merge(spark.range(1, 3).alias("new"))
    assert ids(table.toDF()) == [0, 1, 2]
    refusal(lambda: DeltaTable.forPath(spark, str(server.folder)).toDF().schema)
    refusal(lambda: merge(spark.read.text(str(server.secret_file)).toDF("id").alias("new")))

    path = {"param": {"string": str(server.folder / "made-up")}}
    fetch = {"methods": [{"method": "handleOverwrite", "args": [path]}]}
    packed = proto.Relation()
    packed.extension.Pack(
        DeltaRelation(delete_from_table={"target": {"ml_relation": {"fetch": fetch}}})
    )
    assert "made-up" in refusal(lambda: analyze(spark, packed))


def test_a_model_is_fitted_saved_and_loaded(server, spark):
    rows = spark.range(20).selectExpr("id", "CAST(id >= 10 AS int) AS label")
    stages = [
        VectorAssembler(inputCols=["id"], outputCol="features"),
        RandomForestClassifier(seed=1),
    ]
    model = Pipeline(stages=stages).fit(rows)
    for _ in range(2):
        model.write().overwrite().save("models/forest")
    assert (server.home() / "models/forest/stages").is_dir()
    scored = PipelineModel.load("models/forest").transform(rows.where("id IN (0, 19)"))
    assert [row.prediction for row in scored.orderBy("id").collect()] == [0, 1]


def test_the_pandas_api(spark):
    import pyspark.pandas as ps

    with ps.option_context("compute.max_rows", 10):
        ps.DataFrame({"a": [1, 2, 2]}).to_csv("frames/a", num_files=1)
        frame = ps.read_csv("frames/a")
        assert frame.a.apply(lambda number: number + 1).sum() == 8


def test_the_usual_learners(spark):
    def learn():
        import multiprocessing

        import numpy
        import torch
        from sklearn.linear_model import LinearRegression
        from sklearn.model_selection import cross_val_score
        from xgboost import XGBRegressor

        x = numpy.arange(20.0).reshape(-1, 1)
        batches = torch.utils.data.DataLoader(torch.ones(8), batch_size=4, num_workers=1)
        with multiprocessing.Manager() as manager:
            shared = manager.list([1])[0]
        return [
            round(cross_val_score(LinearRegression(), x, 2 * x, n_jobs=2).mean()),
            round(float(XGBRegressor().fit([[1], [2]], [7, 7]).predict([[3]])[0])),
            int(sum(batch.sum() for batch in batches)),
            shared,
        ]

    spark.conf.set(PACKAGES, "scikit-learn xgboost-cpu torch")
    assert in_worker(spark, learn) == [1, 7, 8, 1]
