"""Tokens from an OIDC provider. The table of access covers their roles."""

import pytest
import requests
from harness import eventually

from .clients import bearer
from .credentials import Provider, new_key

LIMITS = "/api/v1/limits"


def test_pyspark_runs_as_the_tokens_subject(secured, clients, tokens):
    spark = clients.spark(secured.provider.token("grace", "hearth-user"), user="ada")
    assert spark.range(3).count() == 3

    listed = clients.http("GET", "/api/v1/sessions?user=grace", tokens.add("vi", "viewer"))
    assert [one["sessionId"] for one in listed.json()["sessions"]] == [spark.session_id]


@pytest.mark.parametrize(
    "fault",
    [
        {"iss": "http://127.0.0.1/another"},
        {"aud": None},
        {"exp": None},
        {"nbf": 4_000_000_000},
        {"sub": None, "preferred_username": "ada", "upn": "ada"},
        {"sub": ""},
        {"algorithm": "none"},
        {"algorithm": "HS256", "key": "k" * 32},
        {"key": new_key("rsa")},
        {"key": new_key("rsa"), "key_id": "unpublished"},
    ],
    ids=lambda fault: "-".join(fault),
)
def test_a_token_with_one_fault_is_refused(secured, clients, fault):
    token = secured.provider.token("ada", "hearth-admin", **fault)
    assert clients.http("GET", LIMITS, token).status_code == 401


@pytest.mark.parametrize("text", ["a.b.c", "..", "e30.e30.", "a.b.c.d.e", "é", "x" * 5000], ids=len)
def test_what_only_resembles_a_token_is_refused(clients, text):
    assert clients.http("GET", LIMITS, text).status_code == 401


def test_roles_need_the_prefix_and_may_be_nested(secured, clients):
    unprefixed = secured.provider.token("ada", "admin")
    nested = secured.provider.token("ada", realm_access={"roles": ["hearth-viewer"]})

    assert clients.http("GET", LIMITS, unprefixed).status_code == 403
    assert clients.http("GET", LIMITS, nested).status_code == 200


def test_a_new_signing_key_is_fetched(secured, clients):
    secured.provider.keys["second"] = new_key("rsa")
    token = secured.provider.token("ada", "hearth-viewer", key_id="second")
    assert eventually(lambda: clients.http("GET", LIMITS, token).status_code == 200, 10)


@pytest.mark.extended
def test_a_provider_that_is_down_at_the_start_opens_nothing(start_server, request):
    provider = Provider()
    request.addfinalizer(provider.stop)
    provider.available = False
    server = start_server(
        *("--conf", f"hearth.auth.oidc.url={provider.url}"),
        *("--conf", f"hearth.auth.oidc.audience={provider.AUDIENCE}"),
    )

    def status(token):
        return requests.get(
            server.admin_url + LIMITS, headers=bearer(token), timeout=30
        ).status_code

    assert status(None) == 401
    assert status(provider.token("ada", "viewer")) == 503
    provider.available = True
    assert status(provider.token("ada", "viewer")) == 200
