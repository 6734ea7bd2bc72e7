"""Every route and RPC against every role, no token, a wrong one and an expired one."""

import re
import uuid

import grpc
import pytest
from google.protobuf import descriptor_pool, message_factory
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from pyspark.sql.connect import proto

from .clients import audit_entries, bearer, outcome

ROLES = ("user", "gateway", "viewer", "admin")
STRANGERS = ("nobody", "wrong", "expired")
ANYBODY, CONNECT = {*ROLES, *STRANGERS}, {"user", "gateway"}
READ, CHANGE = {"viewer", "admin"}, {"admin"}
OWN, CONTROL = {"user", *READ}, {"user", *CHANGE}

# Who is let in, and the answer that they get. The calls name a session that does not exist.
ROUTES = {
    "GET /": (ANYBODY, 200),
    "GET /index.html": (ANYBODY, 200),
    "GET /q/health": (ANYBODY, 200),
    "GET /q/health/live": (ANYBODY, 200),
    "GET /q/health/ready": (ANYBODY, 200),
    "GET /q/health/started": (ANYBODY, 200),
    "GET /q/openapi": (ANYBODY, 200),
    "GET /q/metrics": (READ, 200),
    "GET /api/v1/no-such-route": (OWN, 404),
    "GET /api/v1/identity": (OWN, 200),
    "GET /api/v1/sessions": (OWN, 200),
    "GET /api/v1/sessions/{sessionId}/environment": (OWN, 404),
    "GET /api/v1/files": (CONNECT | CHANGE, 200),
    "GET /api/v1/files/{path}": (CONNECT | CHANGE, 404),
    "PUT /api/v1/files/{path}": (CONNECT | CHANGE, 204),
    "DELETE /api/v1/files/{path}": (CONNECT | CHANGE, 404),
    "GET /api/v1/limits": (READ, 200),
    "GET /api/v1/limits/preview": (READ, 200),
    "GET /api/v1/overrides": (READ, 200),
    "GET /api/v1/status": (OWN, 200),
    "GET /api/v1/sessions/{sessionId}/python": (OWN, 404),
    "GET /api/v1/data-folder": (READ, 200),
    "GET /api/v1/workers": (READ, 200),
    "DELETE /api/v1/sessions/{sessionId}": (CHANGE, 404),
    "DELETE /api/v1/sessions/{sessionId}/environment": (CHANGE, 404),
    "DELETE /api/v1/sessions/{sessionId}/environment/{name}": (CHANGE, 404),
    "POST /api/v1/sessions/{sessionId}/interrupt": (CHANGE, 404),
    "PATCH /api/v1/limits": (CHANGE, 200),
    "DELETE /api/v1/limits": (CHANGE, 200),
    "GET /api/v1/quotas": (READ, 200),
    "PATCH /api/v1/quotas": (CHANGE, 200),
    "DELETE /api/v1/quotas": (CHANGE, 200),
    "GET /api/v1/queries": (OWN, 200),
    "GET /api/v1/queries/{queryId}": (OWN, 404),
    "POST /api/v1/queries/{queryId}/cancel": (CONTROL, 404),
    "GET /api/v1/streams": (OWN, 200),
    "DELETE /api/v1/streams/{name}": (CONTROL, 404),
    "GET /api/v1/usage": (OWN, 200),
    "GET /api/v1/python-environments": (READ, 200),
    "DELETE /api/v1/python-environments/{id}": (CHANGE, 404),
    "GET /api/v1/tables": (CONTROL, 200),
    "GET /api/v1/tables/{database}/{name}/grants": (CONTROL, 404),
    "GET /api/v1/secrets": (OWN, 200),
    "PUT /api/v1/secrets/{name}": (CONTROL, 400),
    "DELETE /api/v1/secrets/{name}": (CONTROL, 404),
    "GET /api/v1/slots": (READ, 200),
    "GET /api/v1/sessions/{sessionId}/output": (CONTROL, 404),
}

# These are sent an empty message, which only the RPC's own code can find invalid.
ADMIN = "hearth.admin.v1.AdminService"
QUERIES = "hearth.admin.v1.QueryService"
PYTHON = "hearth.admin.v1.PythonEnvironmentService"
ADMIN_RPCS = {
    f"{ADMIN}/GetIdentity": (OWN, "OK"),
    f"{ADMIN}/ListSessions": (OWN, "OK"),
    f"{ADMIN}/GetEnvironment": (OWN, "INVALID_ARGUMENT"),
    f"{ADMIN}/GetLimits": (READ, "OK"),
    f"{ADMIN}/PreviewLimits": (READ, "OK"),
    f"{ADMIN}/GetOverrides": (READ, "OK"),
    f"{ADMIN}/GetStatus": (OWN, "OK"),
    "hearth.admin.v1.SessionPythonService/GetSessionPython": (OWN, "INVALID_ARGUMENT"),
    f"{ADMIN}/GetDataFolder": (READ, "OK"),
    f"{ADMIN}/ListWorkers": (READ, "OK"),
    f"{ADMIN}/ClearEnvironment": (CHANGE, "INVALID_ARGUMENT"),
    f"{ADMIN}/CloseSession": (CHANGE, "INVALID_ARGUMENT"),
    f"{ADMIN}/InterruptSession": (CHANGE, "INVALID_ARGUMENT"),
    f"{ADMIN}/UpdateLimits": (CHANGE, "OK"),
    f"{ADMIN}/ResetLimits": (CHANGE, "OK"),
    f"{ADMIN}/GetQuotas": (READ, "OK"),
    f"{ADMIN}/UpdateQuotas": (CHANGE, "OK"),
    f"{ADMIN}/ResetQuotas": (CHANGE, "OK"),
    f"{QUERIES}/ListQueries": (OWN, "OK"),
    f"{QUERIES}/GetQuery": (OWN, "INVALID_ARGUMENT"),
    f"{QUERIES}/CancelQuery": (CONTROL, "INVALID_ARGUMENT"),
    "hearth.admin.v1.StreamService/ListStreams": (OWN, "OK"),
    "hearth.admin.v1.StreamService/DeleteStream": (CONTROL, "INVALID_ARGUMENT"),
    f"{QUERIES}/GetUsage": (OWN, "OK"),
    f"{QUERIES}/GetSlots": (READ, "OK"),
    f"{QUERIES}/GetOutput": (CONTROL, "INVALID_ARGUMENT"),
    "hearth.admin.v1.SecretService/ListSecrets": (OWN, "OK"),
    "hearth.admin.v1.SecretService/PutSecret": (CONTROL, "INVALID_ARGUMENT"),
    "hearth.admin.v1.SecretService/DeleteSecret": (CONTROL, "INVALID_ARGUMENT"),
    f"{PYTHON}/ListPythonEnvironments": (READ, "OK"),
    f"{PYTHON}/DeletePythonEnvironment": (CHANGE, "NOT_FOUND"),
    "grpc.health.v1.Health/Check": (ANYBODY, "OK"),
    "grpc.health.v1.Health/Watch": (ANYBODY, "OK"),
    "grpc.reflection.v1.ServerReflection/ServerReflectionInfo": (READ, "OK"),
    "grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo": (READ, "OK"),
}

# What each request holds besides its user and session.
OPERATION = str(uuid.uuid4())
PLAN = {"root": {"range": {"end": 1, "step": 1}}}
CONNECT_RPCS = {
    "AddArtifacts": {"batch": {}},
    "AnalyzePlan": {"spark_version": {}},
    "ArtifactStatus": {"names": ["cache/none"]},
    "CloneSession": {},
    "Config": {"operation": {"get": {"keys": ["spark.sql.ansi.enabled"]}}},
    "ExecutePlan": {"plan": PLAN},
    "FetchErrorDetails": {"error_id": OPERATION},
    "GetStatus": {},
    "Interrupt": {"interrupt_type": "INTERRUPT_TYPE_ALL"},
    "ReattachExecute": {"operation_id": OPERATION},
    "ReleaseExecute": {"operation_id": OPERATION, "release_all": {}},
    "ReleaseSession": {},
}
CONNECT_SERVICE = proto.base_pb2.DESCRIPTOR.services_by_name["SparkConnectService"]


@pytest.fixture(scope="module", params=["file", pytest.param("oidc", marks=pytest.mark.extended)])
def callers(request, secured):
    """Each caller's token. All who have a name are called ada."""
    if request.param == "file":
        by_role = {role: secured.tokens.add("ada", role) for role in ROLES}
        wrong = "hearth_" + "x" * 43
        expired = secured.tokens.add("ada", ",".join(ROLES), "2001-01-01T00:00:00Z")
    else:
        groups = [f"hearth-{role}" for role in ROLES]
        by_role = {role: secured.provider.token("ada", f"hearth-{role}") for role in ROLES}
        wrong = secured.provider.token("ada", *groups, aud="another-service")
        expired = secured.provider.token("ada", *groups, exp=1_000_000_000)
    return {**by_role, "nobody": None, "wrong": wrong, "expired": expired}


def expected(allowed, answer, no_login, no_role):
    refusals = dict.fromkeys(STRANGERS, no_login) | dict.fromkeys(ROLES, no_role)
    return refusals | dict.fromkeys(allowed, answer)


def first_answer(channel, rpc, message, token):
    """Calls an RPC of any kind with one message."""
    metadata = bearer(token).items()
    call = channel.stream_stream(f"/{rpc}")(iter([message]), metadata=tuple(metadata), timeout=30)
    first = next(call)
    if not rpc.endswith("/Watch"):
        list(call)
    return first


def call_connect(clients, name, token, session_id, **more):
    method = CONNECT_SERVICE.methods_by_name[name]
    request = message_factory.GetMessageClass(method.input_type)(
        session_id=session_id, user_context={"user_id": "ada"}, **CONNECT_RPCS[name], **more
    )
    rpc = f"{CONNECT_SERVICE.full_name}/{name}"
    answer = first_answer(clients.connect_channel, rpc, request.SerializeToString(), token)
    return message_factory.GetMessageClass(method.output_type).FromString(answer)


def open_session(clients, token):
    """A session of ada's with an operation to reattach to: its id, and the server's own for it."""
    session_id = str(uuid.uuid4())
    options = [{"reattach_options": {"reattachable": True}}]
    answer = call_connect(
        clients, "ExecutePlan", token, session_id, operation_id=OPERATION, request_options=options
    )
    return session_id, answer.server_side_session_id


def test_every_route_has_a_row(clients):
    paths = clients.http("GET", "/q/openapi?format=json").json()["paths"]
    served = {
        f"{method.upper()} {path}"
        for path, item in paths.items()
        for method in item.keys() - {"parameters", "summary", "description"}
    }
    assert "GET /api/v1/sessions" in served
    assert served - ROUTES.keys() == set()


def test_every_admin_rpc_has_a_row(clients, tokens):
    database = ProtoReflectionDescriptorDatabase(clients.authorized(tokens.add("vi", "viewer")))
    pool = descriptor_pool.DescriptorPool(database)
    served = {
        f"{service}/{method.name}"
        for service in database.get_services()
        for method in pool.FindServiceByName(service).methods
    }
    assert f"{ADMIN}/ListSessions" in served
    assert served - ADMIN_RPCS.keys() == set()


def test_every_connect_rpc_has_a_row():
    # The server starts only with a PySpark of its own version, so this is its service too.
    assert set(CONNECT_SERVICE.methods_by_name) == set(CONNECT_RPCS)


@pytest.mark.parametrize("route", ROUTES)
def test_route(clients, callers, route):
    method, path = re.sub(r"\{\w+\}", str(uuid.uuid4()), route).split()
    options = {"params": {"user": "ada"}} if "{sessionId}" in route else {}
    if method == "PATCH":
        options = {"json": {}}

    answers = {who: clients.http(method, path, token, **options) for who, token in callers.items()}

    assert {who: a.status_code for who, a in answers.items()} == expected(*ROUTES[route], 401, 403)
    for answer in answers.values():
        if answer.status_code in (401, 403):
            assert answer.headers["content-type"] == "application/problem+json"
            assert answer.json()["status"] == answer.status_code
            assert "token" in answer.json()["detail"]
            assert ("www-authenticate" in answer.headers) == (answer.status_code == 401)


@pytest.mark.parametrize("rpc", ADMIN_RPCS)
def test_admin_rpc(clients, callers, rpc):
    answers = {
        who: outcome(lambda token=token: first_answer(clients.admin_channel, rpc, b"", token))
        for who, token in callers.items()
    }
    assert answers == expected(*ADMIN_RPCS[rpc], "UNAUTHENTICATED", "PERMISSION_DENIED")


@pytest.mark.parametrize(("method", "path"), [("PUT", "/limits"), ("POST", "/nothing")])
def test_a_viewers_change_is_refused_before_its_route_is_sought(clients, tokens, method, path):
    viewer = tokens.add(uuid.uuid4().hex, "viewer")
    assert clients.http(method, "/api/v1" + path, viewer).status_code == 403


def test_a_viewers_change_is_told_why_and_is_audited_once(secured, clients, tokens):
    viewer = tokens.add(uuid.uuid4().hex, "viewer")
    before = len(audit_entries(secured.server))

    detail = clients.http("DELETE", "/api/v1/quotas", viewer).json()["detail"]
    with pytest.raises(grpc.RpcError) as refusal:
        first_answer(clients.admin_channel, f"{ADMIN}/ResetQuotas", b"", viewer)

    assert detail == refusal.value.details() == "This call needs a token with the role admin."
    assert [(e["action"], e["result"]) for e in audit_entries(secured.server)[before:]] == [
        ("DELETE /api/v1/quotas", "refused: missing_role"),
        (f"{ADMIN}/ResetQuotas", "refused: missing_role"),
    ]


@pytest.mark.parametrize("name", CONNECT_RPCS)
def test_connect_rpc(secured, clients, callers, name):
    session_id, _ = open_session(clients, callers["user"])
    before = len(audit_entries(secured.server))

    answers = {
        who: outcome(lambda token=token: call_connect(clients, name, token, session_id))
        for who, token in callers.items()
    }

    assert answers == expected(CONNECT, "OK", "UNAUTHENTICATED", "PERMISSION_DENIED")
    audited = audit_entries(secured.server)[before:]
    assert {entry["action"] for entry in audited} == {f"{CONNECT_SERVICE.full_name}/{name}"}
    assert [entry["result"].removeprefix("refused: ") for entry in audited] == [
        *("missing_role", "missing_role", "missing_token", "invalid_token", "expired_token")
    ]


@pytest.mark.parametrize("rpc", ["Check", "Watch"])
def test_health_on_the_connect_port_answers_anybody(clients, callers, rpc):
    serving = b"\x08\x01"
    for token in callers.values():
        answer = first_answer(clients.connect_channel, f"grpc.health.v1.Health/{rpc}", b"", token)
        assert answer == serving


def test_reflection_on_the_connect_port_answers_anybody(clients, callers):
    rpc = "grpc.reflection.v1.ServerReflection/ServerReflectionInfo"
    list_services = b"\x3a\x00"
    for token in callers.values():
        answer = first_answer(clients.connect_channel, rpc, list_services, token)
        assert b"grpc.health.v1.Health" in answer


@pytest.mark.parametrize("name", CONNECT_RPCS)
def test_only_a_gateway_reaches_the_session_of_the_user_that_it_states(clients, tokens, name):
    gateway, eve = tokens.add("proxy", "gateway"), tokens.add("eve", "user")
    session_id, own_id = open_session(clients, tokens.add("ada", "user"))

    def reaches(token):
        """Whether the call is served by ada's session, and not by another of the same id."""
        if name == "FetchErrorDetails":
            # Its answer names no session, but Spark holds the request to the one that it names.
            seen = {"client_observed_server_side_session_id": own_id}
            return outcome(lambda: call_connect(clients, name, token, session_id, **seen)) == "OK"
        answers = []
        outcome(lambda: answers.append(call_connect(clients, name, token, session_id)))
        return [answer.server_side_session_id for answer in answers] == [own_id]

    assert not reaches(eve)
    assert reaches(gateway)
