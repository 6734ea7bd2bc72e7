"""Tokens from an OIDC provider. The table of access covers their roles."""

import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from harness import eventually
from pyspark.errors import PySparkException

from .clients import audit_entries, bearer, outcome
from .credentials import new_key
from .provider import Provider

LIMITS = "/api/v1/limits"
OTHER_KEY = new_key("rsa")


def test_pyspark_runs_as_the_tokens_subject(secured, clients, tokens):
    spark = clients.spark(secured.provider.token("grace", "hearth-user"), user="ada")
    assert spark.range(3).count() == 3

    listed = clients.http("GET", "/api/v1/sessions?user=grace", tokens.add("vi", "viewer"))
    assert [one["sessionId"] for one in listed.json()["sessions"]] == [spark.session_id]


@pytest.mark.extended
def test_a_tokens_groups_count_for_grants_and_for_their_users_views(secured, clients):
    def signed_in(user, *groups):
        return clients.spark(secured.provider.token(user, "hearth-user", *groups))

    admin, reader = signed_in("root", "hearth-admin"), signed_in("cy")
    admin.sql("CREATE GROUP auditors")
    admin.sql("CREATE VIEW books AS SELECT is_member('auditors') AS audits")
    admin.sql("GRANT SELECT ON VIEW books TO auditors")
    auditor = signed_in("bob", "auditors")
    assert auditor.table("books").first().audits
    auditor.sql("CREATE VIEW passed_on AS FROM books")
    auditor.sql("GRANT SELECT ON VIEW passed_on TO cy")
    assert reader.table("passed_on").first().audits is False

    for spark, view in ((signed_in("bob"), "books"), (reader, "passed_on")):
        with pytest.raises(PySparkException, match="bob may not read the table default.books"):
            spark.table(view).collect()


FAULTS = [
    ("wrong_issuer", {"iss": "http://127.0.0.1/another"}),
    ("wrong_issuer", {"iss": "http://127.0.0.1/another", "key": OTHER_KEY, "key_id": "theirs"}),
    ("wrong_issuer", {"iss": None}),
    ("wrong_audience", {"aud": "another-service"}),
    ("wrong_audience", {"aud": "another-service", "exp": 1_000_000_000}),
    ("wrong_audience", {"aud": None}),
    ("malformed", {"exp": None}),
    ("not_yet_valid", {"nbf": 4_000_000_000, "exp": 4_000_000_300}),
    ("no_user", {"sub": None, "preferred_username": "ada", "upn": "ada"}),
    ("no_user", {"sub": ""}),
    ("malformed", {"algorithm": "HS256", "key": "k" * 32}),
    ("bad_signature", {"key": OTHER_KEY}),
    ("unknown_key", {"key": OTHER_KEY, "key_id": "unpublished"}),
    ("id_token", {"nonce": "n", "at_hash": "h"}),
    ("id_token", {"typ": "ID"}),
    ("unverified_claim", {"email": "vi@example.com", "email_verified": False}),
]


@pytest.mark.parametrize(
    ("reason", "fault"), FAULTS, ids=lambda one: one if isinstance(one, str) else "-".join(one)
)
def test_a_token_with_a_fault_is_refused_and_the_records_say_why(secured, clients, reason, fault):
    token = secured.provider.token("ada", "hearth-admin", **fault)

    assert clients.http("GET", LIMITS, token).status_code == 401
    audited = audit_entries(secured.server)[-1]
    assert (audited["result"], audited["reason"]) == ("refused: invalid_token", reason)
    assert f"An OIDC token was refused: {reason}" in secured.server.output()
    assert f"this server expects {secured.provider.url} and [hearth]" in secured.server.output()


def test_an_unsigned_token_is_refused(secured, clients):
    token = secured.provider.token("ada", "hearth-admin", algorithm="none")
    assert clients.http("GET", LIMITS, token).status_code == 401


def test_the_providers_clock_may_be_ahead_but_expiry_is_exact(secured, clients):
    now = int(time.time())
    early = secured.provider.token("ada", "hearth-viewer", nbf=now + 30, iat=now + 30)
    late = secured.provider.token("ada", "hearth-viewer", exp=now - 1)

    assert clients.http("GET", LIMITS, early).status_code == 200
    assert "has expired" in clients.http("GET", LIMITS, late).json()["detail"]


@pytest.mark.parametrize("groups", [140, 1200])
def test_a_token_with_many_groups_works_on_every_port(secured, clients, groups):
    ids = [str(uuid.UUID(int=number)) for number in range(groups)]
    token = secured.provider.token("ada", *ids, "hearth-user", "hearth-viewer")
    get_limits = clients.authorized(token).unary_unary("/hearth.admin.v1.AdminService/GetLimits")
    spark_ui = f"http://127.0.0.1:{secured.ui_port}/api/v1/version"

    assert clients.spark(token).version
    assert clients.http("GET", LIMITS, token).status_code == 200
    assert outcome(lambda: get_limits(b"", timeout=20)) == "OK"
    assert requests.get(spark_ui, auth=("ada", token), timeout=60).status_code == 200


@pytest.mark.parametrize("text", ["a.b.c", "..", "e30.e30.", "a.b.c.d.e", "é", "x" * 5000], ids=len)
def test_what_only_resembles_a_token_is_refused(clients, text):
    assert clients.http("GET", LIMITS, text).status_code == 401


@pytest.mark.parametrize(
    ("status", "claims"),
    [
        (403, {"groups": ["admin"]}),
        (200, {"realm_access": {"roles": ["hearth-viewer"]}}),
        (200, {"https://example.com/roles": ["hearth-viewer"]}),
        (200, {"urn:a/b": ["hearth-viewer"]}),
        (200, {"groups": ["/staff/Support"]}),
        (200, {"email": "vi@example.com", "email_verified": True}),
        (200, {"groups": "hearth-viewer"}),
        (403, {"groups": "former hearth-viewer"}),
        (403, {"realm_access": {"roles": "former hearth-viewer"}}),
        (200, {"scope": "openid hearth-viewer", "nonce": "n"}),
    ],
    ids=str,
)
def test_which_claims_make_a_viewer(secured, clients, status, claims):
    assert (
        clients.http("GET", LIMITS, secured.provider.token("ada", **claims)).status_code == status
    )


def test_a_new_key_works_at_once_and_stops_once_withdrawn(secured, clients):
    provider = secured.provider
    new = provider.token("ada", "hearth-viewer", key=OTHER_KEY, key_id="second")
    foreign = provider.token("ada", iss="http://127.0.0.1/another", key=OTHER_KEY, key_id="theirs")

    def status(token):
        return clients.http("GET", LIMITS, token).status_code

    assert status(foreign) == 401
    provider.keys["second"] = OTHER_KEY
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(status, [new] * 4)) == [200] * 4

    del provider.keys["second"]
    assert eventually(lambda: status(new) == 401, 20)
    assert status(provider.token("ada", "hearth-viewer")) == 200


@pytest.mark.extended
def test_a_provider_without_groups_that_is_down_at_the_start_and_later(start_server, request):
    provider = Provider()
    request.addfinalizer(provider.stop)
    provider.available = False
    server = start_server(
        env={
            "HEARTH_AUTH_OIDC_URL": provider.url,
            "HEARTH_AUTH_OIDC_AUDIENCE": provider.AUDIENCE,
            "HEARTH_AUTH_OIDC_USER_CLAIM": "email",
            "HEARTH_AUTH_OIDC_DEFAULT_ROLES": "user, viewer",
            "HEARTH_AUTH_OIDC_ACCEPT_ID_TOKENS": "true",
            "HEARTH_AUTH_OIDC_KEY_REFRESH_INTERVAL": "1s",
            "QUARKUS_OIDC_TOKEN_REQUIRED_CLAIMS_HD": "example.com",
        }
    )

    def status(*groups, method="GET", **claims):
        claims = {"email": "ada@example.com", "hd": "example.com", **claims}
        headers = bearer(provider.token("1", *groups, **claims))
        url = server.admin_url + LIMITS
        return requests.request(method, url, headers=headers, timeout=30).status_code

    assert requests.get(server.admin_url + LIMITS, timeout=30).status_code == 401
    assert status("viewer") == 503
    provider.available = True
    assert status("viewer") == 200

    assert status("viewer", email_verified=False) == 401
    assert status(hd="elsewhere.example") == 401
    assert status(email_verified=True, at_hash="h") == 200
    assert (status(method="DELETE"), status("admin", method="DELETE")) == (403, 403)

    provider.available = False
    assert eventually(lambda: "hearth-oidc-keys failed" in server.output(), 20)
    assert status() == 200
