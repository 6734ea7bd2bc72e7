"""Clients compress a plan of more than 10 MB, or than their session's threshold."""

from pyspark.sql import functions as F


def test_a_compressed_plan_is_analysed_and_run(connect):
    spark = connect("ada", {"spark.connect.session.planCompression.threshold": "1000"})
    frame = spark.range(1).select(F.length(F.lit("x" * 100_000)).alias("size"))

    assert frame._plan.to_proto(spark.client).HasField("compressed_operation")
    assert frame.columns == ["size"]
    assert frame.collect() == [(100_000,)]
