"""Each run of a kept stream gives executors its uploads and secrets anew."""

import os

import pytest
from kept.feeds import Api, Feed, is_running
from pyspark.sql import SparkSession
from pyspark.sql import functions as F


@pytest.mark.extended
@pytest.mark.timeout(300)
def test_a_kept_stream_has_its_upload_in_every_run(server, connect, tmp_path):
    def shouted(_):
        import shout

        return shout.loudly(os.environ["KEY"])

    api, feed = Api(server), Feed(tmp_path, "shouting")
    api("PUT", "/secrets/shouted", {"value": "value-0"})
    (tmp_path / "shout.py").write_text("loudly = str.upper")
    spark = SparkSession.builder.remote(f"{server.connect_url}/;user_id=ada").create()
    spark.conf.set("spark.hearth.python.envFrom.KEY", "shouted")
    spark.addArtifact(str(tmp_path / "shout.py"), pyfile=True)
    feed.keep(feed.read(spark).select("n", F.udf(shouted)("n").alias("key")))
    spark.stop()
    try:
        for run in 1, 2:
            feed.await_batch()
            api("PUT", "/secrets/shouted", {"value": f"value-{run}"})
            api.await_stream(feed.name, lambda s, run=run: s["restarts"] == run and is_running(s))
        feed.await_batch()
        assert feed.rows(connect()) == [(n, f"VALUE-{n}") for n in range(3)]
        assert api.streams()[feed.name]["restarts"] == 2
    finally:
        api("DELETE", f"/streams/{feed.name}", user="ada")
        api("DELETE", "/secrets/shouted")
