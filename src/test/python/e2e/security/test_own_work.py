"""The role user reaches its own work, and cannot tell another's from what does not exist."""

import uuid
from types import SimpleNamespace

import grpc
import pytest
from harness import eventually
from pyspark.errors import PythonException
from query_probes import rpc_caller
from slot_probes import Gate
from worker_probes import in_background, in_worker

from .clients import folder_in_home

STATUS = {"NOT_FOUND": 404, "PERMISSION_DENIED": 403}
ROUTES = {
    "ListQueries": "GET /queries",
    "GetQuery": "GET /queries/{queryId}",
    "CancelQuery": "POST /queries/{queryId}/cancel",
    "GetUsage": "GET /usage",
    "GetOutput": "GET /sessions/{sessionId}/output",
}


@pytest.fixture(params=["REST", "gRPC"])
def call(request, clients, tokens):
    """Makes a call with a token, and gives its HTTP status and its answer."""

    def over_rest(token, name, **fields):
        method, path = ROUTES[name].split()
        params = {key: value for key, value in fields.items() if "{" + key not in path}
        answer = clients.http(method, "/api/v1" + path.format(**fields), token, params=params)
        return answer.status_code, answer.json()

    def over_grpc(token, name, **fields):
        try:
            return 200, rpc(clients.authorized(token), name, **fields)
        except grpc.RpcError as error:
            return STATUS[error.code().name], error.details()

    rpc = rpc_caller(clients.authorized(tokens.add("vi", "viewer")))
    return over_rest if request.param == "REST" else over_grpc


@pytest.fixture
def work(clients, tokens, call):
    """One user's running query, beside another user who has run one too."""
    owner, other = uuid.uuid4().hex, uuid.uuid4().hex
    token, others_token = tokens.add(owner, "user"), tokens.add(other, "user")
    spark = clients.spark(token)
    gate = Gate(folder_in_home(spark))
    clients.spark(others_token).sql("SELECT 1").collect()
    running = in_background(in_worker, spark, gate.function())
    gate.wait_for(1)
    (query,) = call(token, "ListQueries")[1]["queries"]
    yield SimpleNamespace(
        owner=owner,
        other=other,
        token=token,
        others_token=others_token,
        session={"sessionId": spark.session_id, "user": owner},
        query={"queryId": query["queryId"]},
        running=running,
    )
    gate.open()


def test_another_user_learns_nothing_and_the_owner_cancels(call, work):
    def as_other(name, **fields):
        return call(work.others_token, name, **fields)

    assert {row["userId"] for row in as_other("ListQueries")[1]["queries"]} == {work.other}
    for span in ({}, {"since": "2000-01-01T00:00:00Z"}):
        assert [row["userId"] for row in as_other("GetUsage", **span)[1]["users"]] == [work.other]
    for known in ({"user": work.owner}, {"sessionId": work.session["sessionId"]}):
        assert as_other("ListQueries", **known) == (200, {"queries": [], "nextPageToken": ""})
    for name, real, field in [
        ("GetQuery", work.query, "queryId"),
        ("CancelQuery", work.query, "queryId"),
        ("GetOutput", work.session, "sessionId"),
    ]:
        assert as_other(name, **real)[0] == 404
        assert as_other(name, **real) == as_other(name, **real | {field: str(uuid.uuid4())})

    assert call(work.token, "GetOutput", **work.session)[0] == 200
    assert call(work.token, "GetQuery", **work.query)[1]["state"] == "running"
    assert call(work.token, "CancelQuery", **work.query)[0] == 200
    assert work.running.exception(20).getCondition() == "OPERATION_CANCELED"


def test_a_viewer_only_sees_and_an_admin_reads_and_cancels(call, work, tokens):
    def statuses(token):
        return [
            call(token, "GetQuery", **work.query)[0],
            call(token, "GetOutput", **work.session)[0],
            call(token, "CancelQuery", **work.query)[0],
        ]

    for name, roles in [("vi", "viewer"), (work.other, "user,viewer"), (work.owner, "viewer")]:
        assert statuses(tokens.add(name, roles)) == [200, 403, 403]
    assert not work.running.done()
    assert statuses(tokens.add("root", "admin")) == [200, 200, 200]
    assert eventually(work.running.done, 20)


def test_a_viewer_reads_an_error_without_the_printed_lines(clients, call, tokens):
    def fail():
        # So much that the cut of a long error takes the heading of these lines.
        print("a private row " * 280)
        raise ValueError("no good")

    token = tokens.add(uuid.uuid4().hex, "user")
    spark = clients.spark(token)
    with pytest.raises(PythonException):
        in_worker(spark, fail)

    def errors(who):
        (row,) = call(who, "ListQueries", sessionId=spark.session_id)[1]["queries"]
        return row["error"], call(who, "GetQuery", queryId=row["queryId"])[1]["error"]

    assert all("private row" in error for error in errors(token))
    for error in errors(tokens.add("vi", "viewer")):
        assert "ValueError: no good" in error and "private row" not in error

    def row(who):
        return call(who, "ListQueries", sessionId=spark.session_id)[1]["queries"][0]

    assert "private row" in row(token)["output"]
    assert "private row" in row(tokens.add("root", "admin"))["output"]
    assert "output" not in row(tokens.add("vi", "viewer"))


def test_in_sql_a_user_reads_its_own_queries_and_an_admin_all(clients, tokens):
    owner, other, name = (uuid.uuid4().hex for _ in range(3))
    sessions = [clients.spark(tokens.add(user, "user")) for user in (owner, other)]
    for spark in sessions:
        spark.conf.set("spark.app.name", name)
        spark.addTag("mine")
        spark.range(1).collect()

    def users(spark, condition="true"):
        sql = f"""SELECT DISTINCT userId FROM hearth.system.queries
                  WHERE appName = '{name}' AND array_contains(tags, 'mine') AND {condition}"""
        return {row.userId for row in spark.sql(sql).collect()}

    assert users(sessions[0]) == {owner}
    assert users(sessions[0], f"userId = '{other}'") == set()
    assert users(clients.spark(tokens.add("vi", "trusted,viewer"))) == set()
    for roles in ("user,admin", "trusted,admin"):
        assert users(clients.spark(tokens.add("root", roles))) == {owner, other}


def test_a_user_lists_and_reads_only_its_own_sessions(clients, tokens):
    owner, other = uuid.uuid4().hex, uuid.uuid4().hex
    token, others_token = tokens.add(owner, "user"), tokens.add(other, "user")
    spark = clients.spark(token)
    spark.conf.set("spark.pythonWorkerEnv.KEY", "the owner's")

    def get(who, path, **params):
        return clients.http("GET", "/api/v1/sessions" + path, who, params=params)

    def over_grpc(who):
        rpc = clients.authorized(who).unary_unary("/hearth.admin.v1.AdminService/ListSessions")
        return rpc(b"", timeout=20)

    assert [row["sessionId"] for row in get(token, "").json()["sessions"]] == [spark.session_id]
    assert spark.session_id.encode() in over_grpc(token) and over_grpc(others_token) == b""
    for filters in ({}, {"user": owner}, {"variable": "KEY"}, {"search": spark.session_id}):
        assert get(others_token, "", **filters).json()["sessions"] == []
    real, made_up = (f"/{id}/environment" for id in (spark.session_id, uuid.uuid4()))
    assert get(token, real, user=owner).status_code == 200
    refusal = get(others_token, real, user=owner).json()
    assert refusal["status"] == 404 and refusal == get(others_token, made_up, user=owner).json()
