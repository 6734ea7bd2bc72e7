"""A start is quiet, and one that cannot work says why in one line."""

import sys

import psutil
import pytest
import requests
from pyspark.sql import SparkSession


def refusal(start_server, *args, **options):
    failed = start_server(*args, wait=False, **options)
    assert failed.process.wait(60) != 0
    (line,) = failed.output().splitlines()
    return line


def test_a_normal_start_prints_its_urls_and_little_else(server):
    start = "".join(server.output().partition(sys.version.split()[0])[:2])
    assert len(start.splitlines()) < 15
    for fact in (server.connect_url, server.admin_url, sys.version.split()[0]):
        assert fact in start
    assert requests.get(f"{server.admin_url}/q/health/ready", timeout=20).status_code == 200


def test_every_port_is_on_loopback(server):
    sockets = psutil.Process(server.pid).net_connections("tcp")
    addresses = {one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN}
    assert addresses and addresses <= {"127.0.0.1", "::ffff:127.0.0.1"}


def test_a_misspelt_key_behind_a_byte_order_mark(start_server, tmp_path):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/application.properties").write_text(
        "hearth.limits.max-variable=5", encoding="utf-8-sig"
    )
    assert "Did you mean hearth.limits.max-variables?" in refusal(start_server, cwd=tmp_path)


# Each fails in another step of a real start, and Quarkus wraps each cause in its own way.
@pytest.mark.extended
@pytest.mark.parametrize(
    ("conf", "env", "named"),
    [
        ("hearth.shutdown.grace=soon", {}, "hearth.shutdown.grace"),
        ("spark.a=b", {"HEARTH_ADMIN_PORT": "eighty"}, "eighty"),
        ("spark.a=b", {"HEARTH_LIMITS_MAX_VARIABLE": "5"}, "HEARTH_LIMITS_MAX_VARIABLES?"),
        ("hearth.limits.max-variables=-1", {}, "hearth.limits.max-variables must not be negative"),
        ("spark.a=b", {"HEARTH_PYTHON": "/no/such/python"}, "/no/such/python"),
    ],
)
def test_a_bad_setting(start_server, conf, env, named):
    assert named in refusal(start_server, "--conf", conf, env=env)


@pytest.mark.extended
def test_files_saved_on_windows_reach_a_server_that_has_no_locale(start_server, tmp_path):
    files = {
        "config/application.properties": "hearth.limits.max-variables = 7 \nspark.lost=1\n",
        "first": "spark.driver.memory 1g\nspark.driver.extraJavaOptions -Da=1 \\\n  -Db=café\n",
        "second": 'spark.app.name="ours"\nHEARTH.HOST=example\n',
    }
    (tmp_path / "config").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-16", newline="\r\n")
    flags = ("--properties-file=first", "--properties-file=second", "--conf=spark.c=thé")
    server = start_server(*flags, cwd=tmp_path, env={"LC_ALL": "C"})

    assert "-Xmx1g" in psutil.Process(server.pid).cmdline()
    assert requests.get(f"{server.admin_url}/api/v1/limits", timeout=20).json()["maxVariables"] == 7
    assert "Ignoring 'HEARTH.HOST'" in server.output()
    assert "Ignoring 'spark.lost'" in server.output()
    assert "spark.app.name is in quotes" in server.output()
    spark = SparkSession.builder.remote(server.connect_url).create()
    assert spark.sql("SELECT reflect('java.lang.System', 'getProperty', 'b')").first()[0] == "café"
    assert spark.conf.get("spark.c") == "thé"
    spark.stop()
    assert server.stop() == 0
