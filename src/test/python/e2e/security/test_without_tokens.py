"""A server with no authentication, and the starts that are refused."""

import grpc
import psutil
import pytest
import requests

from .clients import audit_entries, outcome
from .credentials import token_command

SPARK_UI_PORTS = range(4040, 4057)
FOREIGN = [
    {"origin": "https://pages.example"},
    {"origin": "http://127.0.0.1:1"},
    {"origin": "null"},
    {"sec-fetch-site": "cross-site"},
    {"sec-fetch-site": "same-site"},
    {"host": "pages.example"},
    {"host": "pages.example", "origin": "http://pages.example", "sec-fetch-site": "same-origin"},
]


def status(server, method, path, headers=None):
    answer = requests.request(method, server.admin_url + path, headers=headers, timeout=20)
    return answer.status_code


@pytest.mark.parametrize("headers", FOREIGN, ids=lambda headers: " ".join(headers.values()))
def test_a_page_of_another_origin_or_host_name_is_refused(server, headers):
    assert status(server, "GET", "/api/v1/sessions", headers) == 403
    assert status(server, "GET", "/q/metrics", headers) == 403
    assert status(server, "DELETE", "/api/v1/limits", headers) == 403
    assert audit_entries(server)[-1]["result"] == "refused: foreign_caller"


def test_the_consoles_own_calls_and_a_link_to_it_are_let_in(server):
    host = f"localhost:{server.admin_port}"
    own = {"host": host, "origin": f"http://{host}"}

    assert status(server, "DELETE", "/api/v1/limits", own) == 200
    assert status(server, "GET", "/api/v1/limits", own | {"sec-fetch-site": "same-origin"}) == 200
    assert status(server, "GET", "/", {"sec-fetch-site": "cross-site"}) == 200


def test_a_page_cannot_use_grpc_either(server):
    for port, rpc in (
        (server.connect_port, "/spark.connect.SparkConnectService/Config"),
        (server.admin_port, "/hearth.admin.v1.AdminService/GetLimits"),
    ):
        with grpc.insecure_channel(f"127.0.0.1:{port}") as channel:
            call = channel.unary_unary(rpc).future(
                b"", metadata=[("origin", "https://pages.example")], timeout=20
            )
            assert outcome(call.result) == "PERMISSION_DENIED"


def test_a_page_cannot_read_the_spark_ui(server):
    sockets = psutil.Process(server.pid).net_connections("tcp")
    listening = [one.laddr.port for one in sockets if one.status == "LISTEN"]
    (port,) = [port for port in listening if port in SPARK_UI_PORTS]

    def ui_status(headers):
        url = f"http://127.0.0.1:{port}/api/v1/applications"
        return requests.get(url, headers=headers, timeout=60).status_code

    assert ui_status({}) == 200
    assert {ui_status(headers) for headers in FOREIGN} == {403}


BAD_STARTS = {
    "hearth.auth.disabled": {"HEARTH_HOST": "0.0.0.0"},
    "no-such-file cannot be used": {"HEARTH_AUTH_TOKENS_FILE": "no-such-file"},
    "hearth.auth.oidc.audience": {"HEARTH_AUTH_OIDC_URL": "http://127.0.0.1:1"},
    "hearth.auth.oidc.url": {"QUARKUS_OIDC_AUTH_SERVER_URL": "http://127.0.0.1:1"},
    "groups give roles?": {
        "HEARTH_AUTH_OIDC_URL": "http://127.0.0.1:1",
        "HEARTH_AUTH_OIDC_AUDIENCE": "hearth",
    },
    "needs both": {"HEARTH_TLS_KEY": "server.log"},
    "not a PEM": {"HEARTH_TLS_CERTIFICATE": "server.log", "HEARTH_TLS_KEY": "server.log"},
    "one shared token": {"SPARK_CONNECT_AUTHENTICATE_TOKEN": "s3cret"},
}
# Each case costs a JVM.
IN_EVERY_BUILD = "hearth.auth.disabled"


@pytest.mark.parametrize(
    "cause",
    [
        pytest.param(cause, marks=() if cause == IN_EVERY_BUILD else pytest.mark.extended)
        for cause in BAD_STARTS
    ],
)
def test_an_unsafe_or_broken_setting_stops_the_start_with_one_line(start_server, cause):
    server = start_server(env=BAD_STARTS[cause], wait=False)

    assert server.process.wait(60) != 0
    (line,) = server.output().splitlines()
    assert cause in line and "s3cret" not in line


@pytest.mark.extended
def test_turned_off_it_takes_any_host_name_but_no_foreign_page(start_server):
    server = start_server("--conf", "hearth.auth.disabled=true")
    token_command(server, "ada", "admin")

    assert "Authentication is off" in server.output()
    assert status(server, "DELETE", "/api/v1/limits", {"host": "hearth.example"}) == 200
    assert status(server, "DELETE", "/api/v1/limits", {"origin": "https://pages.example"}) == 403
