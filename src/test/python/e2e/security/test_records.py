"""What the audit log, the metrics and the JSON log say about callers."""

import json
import re

import pytest
from harness import eventually
from pyspark.errors import PySparkException

from .clients import audit_entries, outcome


def test_a_refusal_and_a_change_are_audited_with_the_callers_name(secured, clients, tokens):
    before = len(audit_entries(secured.server))

    clients.http("DELETE", "/api/v1/limits?unlogged=1", tokens.add("vi", "viewer"))
    clients.http("DELETE", "/api/v1/limits", tokens.add("root", "admin"))
    reset = "/hearth.admin.v1.AdminService/ResetLimits"
    clients.authorized(tokens.add("remote", "admin")).unary_unary(reset)(b"", timeout=20)

    refused, *changes = audit_entries(secured.server)[before:]
    assert refused.pop("time") and refused.pop("target").startswith("admin port from ")
    assert refused == {
        "version": 1,
        "who": "vi",
        "action": "DELETE /api/v1/limits",
        "result": "refused: missing_role",
    }
    assert [change["who"] for change in changes] == ["root", "remote"]


def test_calls_and_failed_logins_are_counted_without_names(clients, tokens):
    viewer = tokens.add("vi", "viewer")
    series = [
        'hearth_connect_calls_total{method="Interrupt",status="OK"}',
        'hearth_connect_calls_total{method="Interrupt",status="UNAUTHENTICATED"}',
        'hearth_connect_calls_total{method="unknown",status="UNIMPLEMENTED"}',
        'hearth_logins_failed_total{port="connect",reason="invalid_token"}',
        'hearth_logins_failed_total{port="admin",reason="missing_token"}',
    ]

    def counts():
        text = clients.http("GET", "/q/metrics", viewer).text.replace(",}", "}")
        assert "counted-user" not in text and "MadeUp" not in text
        found = dict(re.findall(r"^(\S+) (\S+)$", text, re.MULTILINE))
        return [float(found.get(one, 0)) for one in series]

    wanted = [count + 1 for count in counts()]
    clients.spark(tokens.add("counted-user", "user")).interruptAll()
    with pytest.raises(PySparkException):
        clients.spark("wrong").interruptAll()
    made_up = clients.connect_channel.unary_unary("/spark.connect.SparkConnectService/MadeUp")
    assert outcome(lambda: made_up(b"", timeout=20)) == "UNIMPLEMENTED"
    assert clients.http("GET", "/api/v1/MadeUp").status_code == 401

    eventually(lambda: counts() == wanted, 10)
    assert counts() == wanted


def test_every_line_of_the_log_is_json_and_holds_no_token(secured, clients, tokens):
    with pytest.raises(PySparkException):
        spark = clients.spark(tokens.add("ada", "user"))
        spark.range(1).selectExpr("raise_error(string(id))").collect()
    clients.http("GET", "/api/v1/limits", tokens.add("late", "admin", "2001-01-01T00:00:00Z"))
    output = secured.server.output()

    # The harness mixes in standard error, which has what workers print.
    lines = output[: output.rindex("\n")].splitlines()
    lines = [line for line in lines if not line.startswith("[stdout of Python ")]
    assert [line for line in lines if not line.startswith("{")] == []
    records = [json.loads(line) for line in lines]
    assert any(record.get("loggerName", "").startswith("org.apache.spark") for record in records)
    assert any(record.get("who") == "late" for record in records)
    assert any(record.get("message") == "Hearth is ready." for record in records)
    assert "eyJ" not in output
    assert not any(token in output for token in tokens.issued)
