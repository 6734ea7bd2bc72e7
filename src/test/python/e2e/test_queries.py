"""Every query is listed with its text and cost, says what it waits for, and can be cancelled."""

import time
import uuid

import grpc
import pytest
from harness import eventually
from pyspark.errors import PySparkException
from pyspark.sql import functions as F
from query_probes import await_query, detail, queries_of, rpc_caller, waits_for
from slot_probes import Gate
from worker_probes import all_end, in_background

ROW = {"queryId", "userId", "sessionId", "kind", "state", "text", "startTime", "durationMillis"}
ROW |= {"taskMillis", "inputBytes", "tasksDone", "tasksToDo", "appName", "tags"}


@pytest.fixture
def gate(tmp_path):
    gate = Gate(tmp_path / "gate")
    yield gate
    gate.open()


@pytest.fixture
def user():
    return uuid.uuid4().hex


def cancel(admin, query):
    return admin("POST", f"/queries/{query['queryId']}/cancel")


def condition_of(future):
    error = future.exception(20)
    return error and error.getCondition()


def test_a_dataframe_is_named_by_its_functions_and_sources_and_has_its_costs(
    connect, admin, user, tmp_path
):
    spark, path = connect(user), str(tmp_path / "numbers")

    @F.udf("long")
    def dawdle(value):
        time.sleep(0.1)
        return value

    spark.range(0, 4, 1, 2).write.parquet(path)
    spark.read.parquet(path).where("abs(id) >= 0").select(F.sum(dawdle("id"))).show()

    read = await_query(admin, spark, lambda q: "dawdle" in q["text"] and q["tasksDone"] >= 2)
    write = await_query(admin, spark, lambda q: q["text"].startswith("Write"))
    assert read["text"] == (
        f"DataFrame calling dawdle, abs, sum on parquet {path}, through filter, select, show"
    )
    assert write["text"] == f"Write parquet {path} from a DataFrame on range(0, 4)"
    assert (read["userId"], read["kind"], read["state"]) == (user, "execution", "finished")
    assert read["taskMillis"] >= read["pythonMillis"] >= 400
    assert read["durationMillis"] >= 200 and read["inputBytes"] > 0 and read["tasksToDo"] == 0
    assert "EvalPython" in read["plan"] and "Scan parquet" in read["plan"]

    def usage_adds_up():
        rows = queries_of(admin, spark)
        totals = {field: sum(row[field] for row in rows) for field in ("taskMillis", "inputBytes")}
        users = admin("GET", "/usage").json()["users"]
        return {"userId": user, "queries": len(rows), **totals} in users

    assert eventually(usage_adds_up, 10)


def test_sql_is_shown_as_sent_with_its_error_and_outlives_its_session(connect, admin):
    spark = connect()
    spark.sql("SELECT 1 AS one").collect()
    assert spark.range(1).select(F.col("id") + 1).columns
    with pytest.raises(PySparkException):
        spark.sql("SELECT nothing\nFROM nowhere")
    admin("DELETE", f"/sessions/{spark.session_id}", params={"user": "ada"})

    failed, *finished = queries_of(admin, spark)
    assert failed.keys() == ROW | {"error"} and finished[0].keys() == ROW
    assert (failed["state"], failed["text"]) == ("failed", "SELECT nothing\nFROM nowhere")
    assert failed["error"].startswith("[TABLE_OR_VIEW_NOT_FOUND]")
    assert {(row["state"], row["text"]) for row in finished} == {("finished", "SELECT 1 AS one")}
    assert queries_of(admin, spark, state="failed") == [failed]
    assert queries_of(admin, spark, user="") == []
    assert cancel(admin, failed).json()["state"] == "failed"


def test_a_statement_is_one_query_and_a_clients_errands_are_none(connect, admin, user):
    spark = connect(user)
    statements = ["SELECT 1", "VALUES (1)", "SET a = b", "SHOW VIEWS", "BEGIN SELECT 1; END"]
    for statement in statements:
        spark.sql(statement).collect()
        spark.sql(statement).show()
    spark.sql("SELECT 'never read'")
    spark.client._cleanup_ml_cache()  # As when a script exits.

    assert eventually(lambda: not queries_of(admin, spark, state="running"), 10)
    texts = [query["text"] for query in reversed(queries_of(admin, spark))]
    assert texts == [statement for statement in statements for _ in range(2)]
    (usage,) = [one for one in admin("GET", "/usage").json()["users"] if one["userId"] == user]
    assert usage["queries"] == 2 * len(statements)


def test_sparks_redaction_covers_the_statement_that_an_error_quotes(spark, admin):
    spark.conf.set("spark.sql.redaction.string.regex", r"pw-\w+")
    with pytest.raises(PySparkException, match="pw-hunter"):
        spark.sql("SELECT 'pw-hunter' FORM t t t")

    (failed,) = queries_of(admin, spark)
    assert "FORM t t t" in failed["error"] and "hunter" not in str(failed)


def test_pages_and_grpc_give_the_same_rows(server, spark, admin):
    for number in range(5):
        spark.sql(f"SELECT {number}").collect()
    expected = [f"SELECT {number}" for number in reversed(range(5))]

    def all_pages(read):
        texts, token = [], ""
        while True:
            page = read(sessionId=spark.session_id, pageSize=2, pageToken=token)
            texts += [row["text"] for row in page["queries"]]
            if not (token := page["nextPageToken"]):
                return texts

    assert all_pages(lambda **p: admin("GET", "/queries", params=p).json()) == expected
    with grpc.insecure_channel(f"127.0.0.1:{server.admin_port}") as channel:
        call = rpc_caller(channel)
        assert all_pages(lambda **p: call(channel, "ListQueries", **p)) == expected
        rest = detail(admin, queries_of(admin, spark)[0])
        rpc = call(channel, "GetQuery", queryId=rest["queryId"])
        assert {k: str(v) for k, v in rpc.items()} == {k: str(v) for k, v in rest.items()}
        assert call(channel, "GetSlots")["slots"] == admin("GET", "/slots").json()["slots"] > 0


@pytest.mark.parametrize(
    ("path", "field"),
    [
        ("/queries?state=RUNNING", "state"),
        ("/queries?pageSize=-1", "pageSize"),
        ("/queries?pageToken=MSB4IHk", "pageToken"),
        ("/queries?session=x", "session"),
        ("/usage?since=yesterday", "since"),
        ("/sessions/x/output", "user"),
        ("/sessions/x/output?user=&after=-1", "after"),
        ("/sessions/x/output?user=&after=1.5", "after"),
    ],
)
def test_a_bad_parameter_is_named(admin, path, field):
    answer = admin("GET", path)
    assert (answer.status_code, answer.json()["field"]) == (400, field)


def test_one_query_is_cancelled_and_the_one_that_waited_for_its_slots_goes_on(
    server, connect, admin, user, gate
):
    spark, slots = connect(user), admin("GET", "/slots").json()["slots"]
    first = in_background(gate.frame(spark, slots + 3).collect)
    pids = gate.wait_for(slots)
    second = in_background(spark.range(0, 7, 1, 1).collect)

    waiting = await_query(admin, spark, waits_for("slot"))
    holding = await_query(admin, spark, lambda q: q["tasksRunning"] == slots and q["plan"])
    assert "range(0, 7)" in waiting["text"] and "waitingFor" not in holding
    assert (holding["tasksDone"], holding["tasksToDo"]) == (0, slots + 3)
    assert holding["taskMillis"] > 0
    holder = {"userId": user, "runningTasks": slots, "waitingTasks": 4}
    assert holder in admin("GET", "/slots").json()["users"]

    assert cancel(admin, holding).status_code == 200
    assert condition_of(first) == "OPERATION_CANCELED"
    assert len(second.result(20)) == 7 and all_end(pids)
    assert [detail(admin, q)["state"] for q in (holding, waiting)] == ["cancelled", "finished"]
    assert [detail(admin, q)["tasksToDo"] for q in (holding, waiting)] == [slots + 3, 0]
    assert f"query {holding['queryId']}" in (server.data_dir / "audit.log").read_text()


def test_a_quota_is_named_as_the_wait_and_as_the_end(connect, admin, user, gate):
    spark = connect(user)
    admin("PATCH", "/quotas", params={"user": user}, json={"maxSlotsPerUser": 1})
    try:
        running = in_background(gate.frame(spark, 2).collect)
        query = await_query(admin, spark, waits_for("quota"))
        assert "maxSlotsPerUser" in query["waitingFor"]["detail"]
        admin("PATCH", "/quotas", params={"user": user}, json={"maxQuerySeconds": 1})
        assert condition_of(running) == "QUOTA_EXCEEDED"
    finally:
        admin("DELETE", "/quotas", params={"user": user})
    ended = detail(admin, query)
    assert ended["state"] == "cancelled" and "maxQuerySeconds" in ended["error"]


def test_a_query_waits_for_a_client_that_does_not_read(spark, admin):
    rows = spark.range(0, 64_000, 1, 8).select(F.repeat(F.lit("x"), 1000)).toLocalIterator()
    next(rows)
    query = await_query(admin, spark, waits_for("client"))
    cancel(admin, query)
    await_query(admin, spark, state="cancelled")


@pytest.mark.parametrize("ask", [Gate.ask_for_pivot_columns, Gate.ask_for_udtf_columns])
@pytest.mark.parametrize("stopper", ["cancel", "operator", "client"])
def test_a_schema_request_that_works_is_listed_and_can_be_stopped(spark, admin, gate, ask, stopper):
    asking = in_background(ask, gate, spark)
    pids = gate.wait_for(1)
    (query,) = queries_of(admin, spark, state="running")
    assert query["kind"] == "schema"
    assert query["text"].startswith(
        ("Schema of a DataFrame calling wait", "Schema of a DataFrame calling Slow")
    )

    if stopper == "cancel":
        cancel(admin, query)
    elif stopper == "client":
        assert spark.interruptAll() == [query["queryId"]]
    else:
        answer = admin("POST", f"/sessions/{spark.session_id}/interrupt", params={"user": "ada"})
        assert answer.json() == {"operationIds": [query["queryId"]]}

    assert condition_of(asking) == "OPERATION_CANCELED" and all_end(pids)
    assert detail(admin, query)["state"] == "cancelled"


def test_a_clients_interrupt_by_tag_counts_as_a_cancel(spark, admin, gate):
    def run():
        spark.addTag("mine")
        gate.frame(spark).collect()

    running = in_background(run)
    gate.wait_for(1)
    spark.interruptTag("mine")
    assert condition_of(running) == "OPERATION_CANCELED"
    assert [query["state"] for query in queries_of(admin, spark)] == ["cancelled"]


def test_a_stream_is_one_query_until_it_is_cancelled(spark, admin):
    source = spark.readStream.format("rate-micro-batch").option("rowsPerBatch", 1).load()
    stream = source.writeStream.format("noop").queryName("tick").trigger(processingTime="1 hour")
    stream = stream.start()

    query = await_query(admin, spark, lambda q: waits_for("data")(q) and q["tasksDone"])
    assert (query["kind"], query["state"]) == ("stream", "running")
    assert query["text"] == "Stream named tick to noop from a DataFrame on rate-micro-batch"
    assert "MicroBatchScan" in query["plan"]
    cancel(admin, query)
    assert stream.awaitTermination(20)
    assert eventually(lambda: detail(admin, query)["state"] == "cancelled", 10)


def test_the_end_of_a_session_cancels_its_work_and_is_the_reason(spark, admin, gate):
    source = spark.readStream.format("rate-micro-batch").option("rowsPerBatch", 1).load()
    source.writeStream.format("noop").trigger(processingTime="1 hour").start()
    stream = await_query(admin, spark, waits_for("data"))
    running = in_background(gate.frame(spark).collect)
    gate.wait_for(1)
    execution = await_query(admin, spark, lambda q: q["kind"] == "execution", state="running")

    admin("DELETE", f"/sessions/{spark.session_id}", params={"user": "ada"})
    assert running.exception(20)
    assert eventually(lambda: not queries_of(admin, spark, state="running"), 20)
    for ended in (detail(admin, stream), detail(admin, execution)):
        assert ended["state"] == "cancelled" and ended["error"].startswith("Its session ended")
