"""What a killed server leaves, and what the next one makes of it."""

import os
import subprocess
from pathlib import Path

import psutil
import pytest
from harness import ROOT, eventually
from package_index import PackageIndex
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from restart.servers import Restartable

from packages.steps import (
    PACKAGES,
    environment_of,
    environments,
    half_built,
    installers,
    version_of,
)

pytestmark = pytest.mark.extended
OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


@pytest.fixture
def session_with():
    opened = []

    def open_session(server, packages):
        opened.append(SparkSession.builder.remote(f"{server.connect_url}/;user_id=ada").create())
        # The client would otherwise retry a killed server for ten minutes.
        opened[-1].client.set_retry_policies([])
        opened[-1].conf.set(PACKAGES, packages)
        return opened[-1]

    yield open_session
    for spark in opened:
        spark.stop()


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def index():
    with PackageIndex() as running:
        yield running


def test_a_finished_environment_survives_a_kill_and_a_half_built_one_does_not(
    start_server, session_with, index
):
    index.add("kept")
    index.add("cut")
    # As a machine names its index to pip.
    variables = {"PIP_INDEX_URL": index.url, "UV_HTTP_RETRIES": 0}
    first = start_server(env=variables)
    assert not (first.data_dir / "python").exists()
    assert version_of(session_with(first, "kept"), "kept") == "1.0"
    stall = index.stall("/files/cut-1.0-py3-none-any.whl")
    session_with(first, "cut")
    assert stall.reached.wait(30)
    building = installers(first)
    first.process.kill()
    assert building and half_built(first)
    eventually(lambda: all(map(is_gone, building)), 15)
    stall.released.set()

    index.down = True
    index.requests.clear()
    second = start_server(env={**variables, "HEARTH_DATA_DIR": first.data_dir})
    spark = session_with(second, "kept")
    assert version_of(spark, "kept") == "1.0"
    assert index.requests == []
    assert [one["state"] for one in environments(second)] == ["READY"]
    assert not half_built(second)

    index.down = False
    spark.conf.set(PACKAGES, "cut")
    assert version_of(spark, "cut") == "1.0"


def test_a_stored_session_holds_its_environment(tmp_path, index):
    def use(spark, name):
        spark.conf.set(PACKAGES, name)
        assert version_of(spark, name) == "1.0"
        return f"/python-environments/{environment_of(server, spark)['id']}"

    for name in ("earlier", "quiet", "closed", "next"):
        index.add(name, padding=0 if name == "earlier" else 4 << 20)
    variables = {"HEARTH_PACKAGES_INDEXES": index.url, "UV_HTTP_RETRIES": 0}
    server = Restartable(tmp_path, "--conf", "hearth.packages.max-disk=11M", env=variables)
    try:
        ada, bob = server.connect("ada"), server.connect("bob")
        earlier, quiet, closed = use(ada, "earlier"), use(ada, "quiet"), use(bob, "closed")
        server.restart()

        assert environment_of(server, ada)["sessions"][0]["userId"] == "ada"
        statuses = [server.admin("DELETE", one).status_code for one in (earlier, quiet, closed)]
        assert statuses == [204, 409, 409]
        eve = server.connect("eve")
        with pytest.raises(PySparkException, match="hearth.packages.max-disk"):
            use(eve, "next")
        server.admin("DELETE", f"/sessions/{bob.session_id}", user="bob")
        use(eve, "next")
        assert server.admin("DELETE", closed).status_code == 404

        index.down = True
        assert version_of(ada, "quiet") == "1.0"
        ada.conf.unset(PACKAGES)
        eventually(lambda: not environment_of(server, ada))
    finally:
        server.close()


def test_a_full_disk_fails_the_build_and_leaves_room_for_the_next(
    start_server, session_with, index, tmp_path
):
    if os.uname().sysname != "Linux" or subprocess.run([*OWN_MOUNTS, "true"]).returncode:
        pytest.skip("A small disk needs a mount namespace")
    small = tmp_path / "data/python"
    small.mkdir(parents=True)
    script = 'mount -t tmpfs -o size=10m tmpfs "$0" && exec "$1"'
    server = start_server(
        *(*OWN_MOUNTS[1:], "sh", "-c", script, small, ROOT / "bin/hearth"),
        launcher=OWN_MOUNTS[0],
        env={"HEARTH_DATA_DIR": small.parent, "HEARTH_PACKAGES_INDEXES": index.url},
    )
    index.add("large", padding=12 << 20)
    index.add("small", padding=3 << 20)
    index.add("cached", padding=7 << 20)
    stall = index.stall("/files/large-1.0-py3-none-any.whl")
    spark = session_with(server, "cached large")
    cache = Path(f"/proc/{server.process.pid}/root{small}/uv")
    eventually(lambda: list(cache.glob("archive-*/*/cached")))
    stall.released.set()
    with pytest.raises(PySparkException, match="No space left on device"):
        version_of(spark, "large")
    eventually(lambda: not list(cache.iterdir()))
    spark.conf.set(PACKAGES, "small")
    assert version_of(spark, "small") == "1.0"
    assert len(environments(server)) == 1
