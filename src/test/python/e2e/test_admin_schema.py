"""Schemathesis generates requests from the OpenAPI document, and holds each answer to it."""

import subprocess
import sys

import pytest
import requests
from probes import PREFIX, seen
from pyspark.sql import SparkSession

# The session of the document's examples. With it, calls get further than a 404.
EXAMPLE_SESSION = "user_id=ada;session_id=7c1f0f0e-52a4-4f0b-9d3e-0b6f1a2c8d55"
CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)


@pytest.fixture(scope="module")
def server(start_server):
    """The generated calls leave quotas for made-up users."""
    return start_server()


@pytest.mark.extended
def test_no_answer_is_a_server_error_or_off_the_schema(server, tmp_path):
    def schemathesis(*selection):
        result = subprocess.run(
            [
                *(sys.executable, "-m", "schemathesis.cli", "run", f"{server.admin_url}/q/openapi"),
                *("--checks", ",".join(CHECKS), "--phases", "examples,coverage,fuzzing"),
                *("--max-examples", "25", "--seed", "1", "--no-color", *selection),
            ],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=100,
            check=False,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    paths = requests.get(f"{server.admin_url}/q/openapi?format=json", timeout=20).json()["paths"]
    methods = [method for item in paths.values() for method in item]
    reads, changes = (
        methods.count("get"),
        sum(map(methods.count, ("post", "put", "patch", "delete"))),
    )
    assert min(reads, changes) >= 7

    spark = SparkSession.builder.remote(f"{server.connect_url}/;{EXAMPLE_SESSION}").create()
    try:
        spark.conf.set(PREFIX + "KEY", "set")
        assert seen(spark, "KEY") == "set"
        spark.sql(f"SET {PREFIX}SPARK_RESERVED=set")
        # The reads go first, while the session still has variables, a problem and a worker.
        assert f"Tested: {reads}" in schemathesis("--include-method", "GET")
        assert f"Tested: {changes}" in schemathesis("--exclude-method", "GET")
    finally:
        spark.stop()
