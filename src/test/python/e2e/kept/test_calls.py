"""What a client and an operator see of a kept stream, on the server that most tests share."""

import re

import pytest
import yaml
from harness import ROOT
from pyspark.errors import PySparkException

from kept.feeds import Api, Feed, is_running


@pytest.fixture
def feed(tmp_path, server):
    yield Feed(tmp_path, "numbers")
    Api(server)("DELETE", "/streams/numbers", user="ada")


def test_a_stream_that_could_not_be_kept_is_refused(spark, feed, server):
    frame = feed.read(spark)
    unnamed = frame.writeStream.option("HEARTH.keeprunning", True)
    writers = {
        "needs a name": unnamed.option("checkpointLocation", str(feed.checkpoint)),
        "needs a checkpoint": frame.writeStream.option("hearth.keepRunning", True).queryName("a"),
        "true or false, not 'yes'": feed.writer(frame).option("hearth.keepRunning", "yes"),
        "none of them a slash": feed.writer(frame).queryName("a/b"),
        "cannot write to memory": feed.writer(frame).format("memory"),
        "cannot be continuous": feed.writer(frame).trigger(continuous="1 second"),
    }
    for complaint, writer in writers.items():
        with pytest.raises(PySparkException, match=complaint) as caught:
            writer.start(str(feed.out))
        assert caught.value.getCondition() == "INVALID_KEPT_STREAM"
    assert Api(server).streams() == {}


def test_it_is_listed_measured_hidden_from_clients_and_ended(connect, feed, server):
    api, spark = Api(server), connect()
    query = feed.writer(feed.read(spark)).format("noop").start()
    listed = api.await_stream("numbers", is_running)
    assert listed.pop("lastProgressTime")
    assert listed == {"name": "numbers", "userId": "ada", "state": "running", "restarts": 0}
    assert query.isActive and not query.awaitTermination(0.01)
    assert connect().streams.get(query.id).runId == query.runId
    assert connect("grace").streams.active == []

    metrics, labels = api.metrics(), '{name="numbers",user="ada"}'
    assert metrics["hearth_stream_running" + labels] == 1
    assert metrics["hearth_stream_restarts_total" + labels] == 0
    assert 0 <= metrics["hearth_stream_progress_age_seconds" + labels] < 10

    hidden = api.runs("numbers")[-1]["sessionId"]
    assert hidden not in api("GET", "/sessions", pageSize=1000).text
    assert api("DELETE", f"/sessions/{hidden}", user="ada").status_code == 409
    with pytest.raises(PySparkException, match="reserved for a kept stream"):
        connect(f"ada;session_id={hidden}").range(1).count()
    with pytest.raises(PySparkException, match="A kept stream has this checkpoint"):
        feed.writer(feed.read(spark)).option("hearth.keepRunning", False).format("noop").start()
    spark.interruptAll()
    assert is_running(api.streams()["numbers"])

    assert api("DELETE", "/streams/numbers", user="grace").status_code == 404
    assert api("DELETE", "/streams/numbers", user="ada").status_code == 204
    assert query.awaitTermination(5) and spark.streams.awaitAnyTermination(5)
    assert (query.isActive, query.exception(), query.status["message"]) == (False, None, "Stopped")
    run = api.runs("numbers")[-1]
    assert run["state"] == "cancelled" and "through the admin API" in run["error"]
    assert api.streams() == {} and not [one for one in api.metrics() if labels in one]


def test_the_example_alerts_name_metrics_that_exist(spark, feed, server):
    feed.writer(feed.read(spark)).format("noop").start()
    metrics = Api(server).metrics()
    rules = yaml.safe_load((ROOT / "k8s" / "alerts.yaml").read_text())["groups"][0]["rules"]
    named = set(re.findall(r"hearth_\w+(?:\{.*?\})?", " ".join(rule["expr"] for rule in rules)))
    assert len(named) == 4
    assert named <= {*metrics, *(series.partition("{")[0] for series in metrics)}
