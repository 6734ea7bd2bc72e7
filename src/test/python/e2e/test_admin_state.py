"""What the admin API keeps across a crash, and what it must leave alone."""

import json
import uuid

import psutil
import pytest
from harness import eventually
from probes import PREFIX, stored
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

IDLE_SECONDS = 4
SETTINGS = (
    *("--conf", f"{PREFIX}SHARED=from-the-server", "--conf", "hearth.admin.visible-names=SHOWN"),
    *("--conf", f"spark.connect.session.manager.defaultSessionTimeout={IDLE_SECONDS}s"),
    *("--conf", "spark.connect.session.manager.maintenanceInterval=200ms"),
)

pytestmark = pytest.mark.extended


@pytest.fixture(scope="module")
def server(start_server):
    """A server with a variable of its own, whose sessions expire soon."""
    running = start_server(*SETTINGS)
    # A server's first session can take longer to set up than these may idle.
    SparkSession.builder.remote(running.connect_url).config(PREFIX + "A", "1").create().stop()
    return running


def variables(admin, spark):
    return admin("GET", f"/sessions/{spark.session_id}/environment?user=ada").json()["variables"]


def test_clearing_the_servers_own_variable_affects_one_session(admin, connect):
    cleared, other = connect(), connect()
    assert stored(cleared) == stored(other) == {"SHARED"}
    admin("DELETE", f"/sessions/{cleared.session_id}/environment?user=ada")
    assert (stored(cleared), stored(other), stored(connect())) == (set(), {"SHARED"}, {"SHARED"})


def test_polling_keeps_no_session_alive(admin, connect):
    user = uuid.uuid4().hex
    path = f"/sessions/{connect(user, {PREFIX + 'A': '1'}).session_id}"

    def poll():
        admin("GET", "/sessions")
        admin("POST", f"{path}/interrupt?user={user}")
        admin("DELETE", f"{path}/environment/A?user={user}")
        return admin("GET", f"{path}/environment?user={user}").status_code

    assert poll() == 200
    assert eventually(lambda: poll() == 404, 5 * IDLE_SECONDS)


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux limits a running process")
def test_a_full_disk_leaves_no_line_that_runs_into_the_next(server, admin):
    log, process = server.data_dir / "audit.log", psutil.Process(server.pid)
    admin("DELETE", "/quotas?user=before")
    earlier, usual = log.read_bytes(), process.rlimit(psutil.RLIMIT_FSIZE)
    # Under this limit, as on a full disk, a write stores a part and then fails.
    process.rlimit(psutil.RLIMIT_FSIZE, (len(earlier) + 20, usual[1]))
    try:
        assert admin("DELETE", "/quotas?user=meanwhile").status_code == 200
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, usual)
    assert log.read_bytes() == earlier
    admin("DELETE", "/quotas?user=after")
    assert "'after'" in [json.loads(line) for line in log.read_text().splitlines()][-1]["target"]


def test_limits_quotas_and_fingerprints_survive_a_crash(start_server, server, admin, connect):
    (before,) = variables(admin, connect(options={PREFIX + "SHARED": "same"}))
    assert "value" not in before
    admin("PATCH", "/limits", json={"maxVariables": 2})
    quotas = admin("PATCH", "/quotas?user=etl", json={"maxSlotsPerUser": 1}).json()
    server.process.kill()
    server.process.wait(10)

    # On the same ports and data folder, and in the old one's place, so the fixtures reach it.
    vars(server).update(vars(start_server(*SETTINGS, env=server.env)))
    assert admin("GET", "/quotas").json() == quotas
    assert quotas["users"] == {"etl": {"maxSlotsPerUser": 1}}
    spark = connect(options={PREFIX + "SHOWN": "same"})
    with pytest.raises(PySparkException, match="PYTHON_WORKER_ENV_TOO_MANY_VARIABLES"):
        spark.conf.set(PREFIX + "SECOND", "refused")
    _, after = variables(admin, spark)
    assert (after["fingerprint"], after["value"]) == (before["fingerprint"], "same")


def test_a_damaged_limits_file_stops_the_start(start_server, tmp_path):
    content = b'{"version": 1, "maxVar\0\0'
    file = tmp_path / "state" / "limits.json"
    file.parent.mkdir()
    file.write_bytes(content)
    stopped = start_server(wait=False, env={"HEARTH_DATA_DIR": tmp_path})
    assert stopped.process.wait(60) != 0
    (line,) = stopped.output().splitlines()
    assert f"{file} is damaged" in line
    assert file.read_bytes() == content
