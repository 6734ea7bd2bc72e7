"""What a user leaves on a server in a container, and expects to find after it was replaced."""

import contextlib
import re

import requests
from harness import eventually
from package_index import wheel
from packages.steps import PACKAGES, version_of
from probes import PREFIX, seen
from pyspark.sql import SparkSession


def wait_until_ready(admin_url, log, **options):
    def is_ready():
        with contextlib.suppress(requests.RequestException):
            return requests.get(f"{admin_url}/q/health/ready", timeout=5, **options).ok

    try:
        eventually(is_ready, 180)
    except AssertionError:
        raise AssertionError(f"The server did not start:\n{log()}") from None


def errors_in(log):
    return re.findall(r".*\b(?:ERROR|FATAL)\b.*|\tat .*", log)


def remote(port, token):
    return SparkSession.builder.remote(f"sc://localhost:{port}/;token={token}").create()


@contextlib.contextmanager
def closing(spark):
    try:
        yield spark
    finally:
        # The client would otherwise retry a stopped server for ten minutes.
        spark.client.set_retry_policies([])
        spark.stop()


def settle(spark, folder):
    package = wheel(folder, "mine", "1.5")
    spark.addArtifacts(str(package), file=True)
    spark.conf.set(PACKAGES, package.name)
    spark.conf.set(PREFIX + "GREETING", "hello")
    spark.range(0, 100, 1, 4).write.saveAsTable("kept")
    spark.table("kept").where("id >= 90").createTempView("tail")
    check(spark)


def check(spark):
    assert seen(spark, "GREETING") == "hello"
    assert version_of(spark, "mine") == "1.5"
    assert sorted(row.id for row in spark.table("kept").collect()) == list(range(100))
    assert spark.table("tail").count() == 10
