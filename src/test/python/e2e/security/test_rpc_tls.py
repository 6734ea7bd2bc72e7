"""TLS for Spark's own RPC, which checks no host name, beside OIDC, which must."""

import ipaddress
import ssl
from types import SimpleNamespace

import pytest
import requests
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12
from harness import QUICK_JVM, eventually
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from .clients import bearer
from .credentials import Authority, TokenFile
from .provider import Provider

pytestmark = [pytest.mark.extended, pytest.mark.timeout(120)]


def issue(authority, folder, **options):
    _, certificate, key = authority.issue(**options)
    (folder / "tls.crt").write_bytes(certificate + authority.file.read_bytes())
    (folder / "tls.key").write_bytes(key)
    return folder / "tls.crt", folder / "tls.key"


@pytest.fixture(scope="module")
def site(start_server, tmp_path_factory):
    """Both certificates are for localhost, and both peers are called as 127.0.0.1."""
    folder = tmp_path_factory.mktemp("rpc")
    authority, tokens = Authority(folder / "authority.pem"), TokenFile(folder / "tokens")
    trusted = pkcs12.PKCS12Certificate(
        x509.load_pem_x509_certificate(authority.file.read_bytes()), b"authority"
    )
    store = folder / "trusted.p12"
    store.write_bytes(pkcs12.serialize_java_truststore([trusted], serialization.NoEncryption()))
    certificate, key = issue(authority, folder)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    provider = Provider(tls)
    rpc = {"enabled": "true", "openSslEnabled": "true", "certChain": certificate, "privateKey": key}
    server = start_server(
        *(f"--conf=spark.ssl.rpc.{name}={value}" for name, value in rpc.items()),
        env={
            "HEARTH_JAVA_OPTS": f"{QUICK_JVM} -Djavax.net.ssl.trustStore={store}",
            "HEARTH_AUTH_TOKENS_FILE": tokens.path,
            "HEARTH_AUTH_OIDC_URL": provider.url,
            "HEARTH_AUTH_OIDC_AUDIENCE": provider.AUDIENCE,
            "HEARTH_AUTH_OIDC_ROLE_PREFIX": "hearth-",
        },
    )
    yield SimpleNamespace(
        server=server, authority=authority, tokens=tokens, provider=provider, tls=tls
    )
    provider.stop()


def test_a_task_fetches_an_upload_over_rpc_with_pem_keys(site, tmp_path):
    token = site.tokens.add("ada", "user")
    url = f"sc://localhost:{site.server.connect_port}/;user_id=ada;token={token}"
    spark = SparkSession.builder.remote(url).create()
    try:
        (tmp_path / "sent.py").write_text("WORD = 'arrived'")
        spark.addArtifact(str(tmp_path / "sent.py"), pyfile=True)
        word = F.udf(lambda _: __import__("sent").WORD)
        assert spark.range(1).select(word("id")).first()[0] == "arrived"
    finally:
        spark.stop()


def test_a_provider_counts_only_with_a_certificate_for_its_own_name(site, tmp_path):
    def status():
        headers = bearer(site.provider.token("ada", "hearth-viewer"))
        url = f"{site.server.admin_url}/api/v1/limits"
        return requests.get(url, headers=headers, timeout=30).status_code

    assert status() == 503
    own_name = x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
    site.tls.load_cert_chain(*issue(site.authority, tmp_path, name=own_name))
    assert eventually(lambda: status() == 200, 20)
