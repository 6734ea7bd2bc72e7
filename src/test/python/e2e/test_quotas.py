"""What happens when a user passes the quota of slots, time, sessions or streams."""

import uuid

import pytest
from pyspark.errors import PySparkException
from pyspark.sql import functions as F
from slot_probes import Gate, barrier
from worker_probes import all_end, in_background


@pytest.fixture
def user():
    """Nobody else on the shared server has this user's quotas or sessions."""
    return f"user-{uuid.uuid4()}"


@pytest.fixture
def set_quota(admin, user):
    def change(**quotas):
        admin("PATCH", "/quotas", params={"user": user}, json=quotas).raise_for_status()

    yield change
    admin("DELETE", "/quotas", params={"user": user})


@pytest.fixture
def gate(tmp_path):
    closed = Gate(tmp_path / "gate")
    yield closed
    closed.open()


def assert_exceeded(error, quota, value):
    assert isinstance(error, PySparkException), error
    assert error.getCondition() == "QUOTA_EXCEEDED", error
    assert f"{quota} is {value}" in str(error)


def test_tasks_beyond_the_slot_quota_wait_until_it_is_raised(connect, user, set_quota, gate):
    set_quota(maxSlotsPerUser=1)
    queries = [in_background(gate.frame(connect(user), 2).collect) for _ in range(2)]
    gate.wait_for(1)
    assert in_background(connect("bob").range(0, 4, 1, 4).count).result(60) == 4
    assert len(gate.arrivals()) == 1

    # No task ends, so only the change itself can start the second.
    set_quota(maxSlotsPerUser=2)
    gate.wait_for(2)
    gate.open()
    assert [len(query.result(60)) for query in queries] == [2, 2]


def test_a_barrier_stage_runs_within_the_slot_quota_and_fails_beyond(connect, user, set_quota):
    spark = connect(user)
    set_quota(maxSlotsPerUser=1)
    assert_exceeded(in_background(barrier, spark, 2).exception(60), "maxSlotsPerUser", 1)
    assert in_background(barrier, spark, 1).result(60) == [0]


def test_every_kind_of_request_is_cancelled_at_the_time_quota(connect, user, set_quota, gate):
    spark = connect(user)
    kinds = [
        gate.run_query,
        gate.ask_for_pivot_columns,
        gate.ask_for_udtf_columns,
        gate.count_source,
    ]
    requests = [in_background(kind, spark) for kind in kinds]
    workers = gate.wait_for(len(kinds))
    set_quota(maxQuerySeconds=1)
    for request in requests:
        assert_exceeded(request.exception(30), "maxQuerySeconds", 1)
    assert all_end(workers)
    assert len(gate.arrivals()) == len(kinds), "A request was sent again"
    set_quota(maxQuerySeconds=None)
    assert spark.range(3).count() == 3


def test_a_client_that_sends_a_streams_header_keeps_its_time_quota(connect, user, set_quota, gate):
    spark = connect(f"{user};x-hearth-snapshot=x")
    query = in_background(gate.run_query, spark)
    gate.wait_for(1)
    set_quota(maxQuerySeconds=1)
    assert_exceeded(query.exception(15), "maxQuerySeconds", 1)


@pytest.mark.extended
def test_a_stream_its_batches_and_the_wait_for_it_have_no_time_quota(
    connect, user, set_quota, gate, tmp_path
):
    spark = connect(user)
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "one.txt").write_text("line")
    wait, out = gate.function(), tmp_path / "out"

    def write(batch, _):
        out.write_text(batch.select(F.udf(wait)("value")).first()[0])

    writer = spark.readStream.schema("value string").text(str(tmp_path / "in")).writeStream
    set_quota(maxQuerySeconds=1)
    stream = writer.foreachBatch(write).trigger(availableNow=True).start()
    gate.wait_for(1)
    assert not stream.awaitTermination(2)
    gate.open()
    assert stream.awaitTermination(60)
    assert out.read_text() == "line"


def test_of_many_sessions_opened_at_once_only_the_quota_gets_in(connect, user, set_quota):
    set_quota(maxSessionsPerUser=2)
    attempts = [in_background(lambda: opened(connect(user))) for _ in range(8)]
    refusals = [attempt.exception(60) for attempt in attempts if attempt.exception(60)]
    assert len(refusals) == 6
    for refusal in refusals:
        assert_exceeded(refusal, "maxSessionsPerUser", 2)
    assert opened(connect("bob"))

    first, second = (attempt.result() for attempt in attempts if not attempt.exception())
    # PySpark passes a failed clone's gRPC error on as it is.
    assert "maxSessionsPerUser is 2" in str(in_background(first.cloneSession).exception(60))
    second.stop()
    clone = first.cloneSession()
    try:
        assert_exceeded(
            in_background(lambda: opened(connect(user))).exception(60), "maxSessionsPerUser", 2
        )
    finally:
        # stop() fails on a clone in PySpark 4.2.0.
        clone.client.release_session()
        clone.client.close()


def opened(spark):
    spark.conf.get("spark.sql.session.timeZone")
    return spark


def test_of_many_streams_started_at_once_only_the_quota_runs(connect, user, set_quota, tmp_path):
    def start(spark):
        return spark.readStream.text(str(tmp_path)).writeStream.format("noop").start()

    set_quota(maxStreamsPerUser=1)
    sessions = [connect(user), connect(user)]
    attempts = [in_background(start, spark) for spark in sessions * 2]
    refusals = [attempt.exception(60) for attempt in attempts if attempt.exception(60)]
    assert len(refusals) == 3
    for refusal in refusals:
        assert_exceeded(refusal, "maxStreamsPerUser", 1)
    assert start(connect("bob")).isActive

    (running,) = (attempt.result() for attempt in attempts if not attempt.exception())
    running.stop()
    assert start(sessions[0]).isActive
