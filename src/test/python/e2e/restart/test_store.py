"""The store's limits: a full disk, a second server, a wrong key, idle time, and storing nothing."""

import signal
import time

import pytest
from harness import Server, eventually
from probes import PREFIX

from restart.servers import Restartable
from restart.stories import Bare, condition_of, listed

pytestmark = [pytest.mark.extended, pytest.mark.timeout(240)]


def test_a_store_through_its_troubles(tmp_path, request):
    key = tmp_path / "key"
    key.write_text("k" * 44 + "\n")
    server = Restartable(tmp_path, "--conf", f"hearth.sessions.key-file={key}")
    request.addfinalizer(server.close)
    store = server.data_dir / "sessions"
    spark, idle = server.connect(), Bare(server)
    idle.set("a", "1")
    idle_since = time.monotonic()
    spark.conf.set(PREFIX + "A", "kept")
    assert not (store / "key").exists()

    def on_disk():
        return {path.name: path.read_bytes() for path in store.glob("sessions.db*")}

    before = on_disk()
    assert spark.sql("SELECT count(*) FROM {rows}", rows=spark.range(3)).first()[0] == 3
    assert spark.sql("SET spark.sql.ansi.enabled").schema.names == ["key", "value"]
    assert on_disk() == before

    with server.full_disk():
        for change in (
            lambda: spark.conf.set(PREFIX + "A", "refused"),
            lambda: spark.conf.unset(PREFIX + "A"),
            lambda: spark.sql(f"SET {PREFIX}A=refused"),
        ):
            assert condition_of(change) == "SESSION_NOT_STORED"
            assert spark.conf.get(PREFIX + "A") == "kept"
        assert server.admin("DELETE", f"/sessions/{idle.id}", user=idle.user).status_code == 500
        assert (idle.get("a"), server.connect().range(2).collect()[1].id) == ("1", 1)
    spark.conf.set("b", "after")

    (tmp_path / "second").mkdir()
    second = Server(tmp_path / "second", env={"HEARTH_DATA_DIR": server.data_dir})
    request.addfinalizer(second.stop)
    assert second.process.wait(60) != 0
    assert "Another server uses" in second.output()

    server.end(signal.SIGKILL)
    key.write_text("x" * 44)
    server.start(wait=False)
    assert server.process.wait(60) != 0
    assert "under another key" in server.output()

    # A limit that the idle session reaches soon after the start, and the other one does not.
    key.write_text("k" * 44)
    seconds = round(time.monotonic() - idle_since) + 30
    server.start("--conf", f"spark.connect.session.manager.defaultSessionTimeout={seconds}s")
    assert (spark.conf.get(PREFIX + "A"), spark.conf.get("b")) == ("kept", "after")
    eventually(lambda: listed(server, idle.user) == [])
    assert "SESSION_CLOSED" in idle.refusal("AnalyzePlan", spark_version={})

    server.end(signal.SIGTERM)
    server.start("--conf", "hearth.sessions.durable=false")
    assert condition_of(lambda: spark.conf.get("b")) == "INVALID_HANDLE.SESSION_CHANGED"
    Bare(server).set("a", "1")
    assert [path.name for path in store.iterdir()] == ["lock"]
