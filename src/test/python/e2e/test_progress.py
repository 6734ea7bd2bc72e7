"""What a client's progress handler hears, since reports that say nothing new are dropped."""

import time

from pyspark.sql import functions as F


def reports_of(spark, frame):
    heard = []

    def note(stages, done, **_):
        if not done:
            heard.append([(stage.num_completed_tasks, stage.num_tasks) for stage in stages])

    spark.registerProgressHandler(note)
    frame.collect()
    return heard


def test_a_slow_query_repeats_its_report_as_a_sign_of_life(spark):
    spark.conf.set("spark.connect.progress.reportInterval", "100ms")
    nap = F.udf(lambda _: time.sleep(2))
    heard = reports_of(spark, spark.range(1, numPartitions=1).select(nap("id")))
    assert heard.count([(0, 1)]) > 2
