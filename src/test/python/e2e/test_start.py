"""A start is quiet, and one that cannot work says why in one line."""

import socket
import sys

import psutil
import pytest
import requests


def refusal(start_server, *args, **options):
    failed = start_server(*args, wait=False, **options)
    assert failed.process.wait(60) != 0
    (line,) = failed.output().splitlines()
    return line


def test_a_normal_start_prints_its_urls_and_little_else(server):
    start = server.output().partition("(a client needs")[0]
    assert len(start.splitlines()) < 15
    for fact in (server.connect_url, server.admin_url, sys.version.split()[0]):
        assert fact in start
    assert requests.get(f"{server.admin_url}/q/health/ready", timeout=20).status_code == 200


def test_every_port_is_on_loopback(server):
    sockets = psutil.Process(server.pid).net_connections("tcp")
    addresses = {one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN}
    assert addresses and addresses <= {"127.0.0.1", "::ffff:127.0.0.1"}


@pytest.mark.parametrize("variable", ["HEARTH_CONNECT_PORT", "HEARTH_ADMIN_PORT"])
def test_a_busy_port(start_server, variable):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        line = refusal(start_server, env={variable: port})
    assert str(port) in line and variable in line


@pytest.mark.parametrize(
    ("conf", "env", "named"),
    [
        ("hearth.limits.max-variable=5", {}, "Did you mean hearth.limits.max-variables?"),
        ("spark.a=b", {"HEARTH_LIMITS_MAX_VARIABLE": "5"}, "HEARTH_LIMITS_MAX_VARIABLES?"),
        ("hearth.limits.max-variables=-1", {}, "hearth.limits.max-variables"),
        ("hearth.shutdown.grace=soon", {}, "hearth.shutdown.grace"),
        ("spark.a=b", {"HEARTH_ADMIN_PORT": "eighty"}, "eighty"),
        ("spark.a=b", {"HEARTH_PYTHON": "/no/such/python"}, "/no/such/python"),
        ("sprak.a=b", {}, "sprak.a"),
    ],
)
def test_a_bad_setting(start_server, conf, env, named):
    assert named in refusal(start_server, "--conf", conf, env=env)


def test_a_pyspark_of_another_version(start_server, tmp_path):
    (tmp_path / "pyspark").mkdir()
    (tmp_path / "pyspark" / "__init__.py").touch()
    (tmp_path / "pyspark" / "version.py").write_text("__version__ = '4.1.0'")
    line = refusal(start_server, env={"PYTHONPATH": tmp_path})
    assert "PySpark 4.1.0" in line and "pip install 'pyspark[connect]==4.2.0'" in line
