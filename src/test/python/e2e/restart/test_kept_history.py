"""The history outlives kill -9 and SIGTERM, and no trouble with its file costs a query."""

import signal

import pytest
from harness import eventually
from slot_probes import Gate
from worker_probes import in_background, in_worker

from restart.servers import Restartable

pytestmark = [pytest.mark.extended, pytest.mark.timeout(300)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "data" / "history").mkdir(parents=True)
    (folder / "data" / "history" / "queries.db").write_text("This is no database. " * 500)
    running = Restartable(folder, "--conf", "hearth.shutdown.grace=0s")
    yield running
    running.close()


def listed(server, user):
    return server.admin("GET", "/queries", user=user).json()["queries"]


def test_a_damaged_file_does_not_stop_the_start(server):
    assert eventually(lambda: "the history of queries begins anew" in server.output(), 10)


def test_on_a_full_disk_queries_run_and_are_stored_once_there_is_room(server):
    spark, log = server.connect("full"), server.data_dir / "history" / "queries.db-wal"
    spark.sql("SELECT 'before'").collect()
    assert len(listed(server, "full")) == 1
    with server.full_disk():
        assert spark.sql("SELECT 'meanwhile'").first()[0] == "meanwhile"
        assert len(listed(server, "full")) == 2
        assert b"meanwhile" not in log.read_bytes()
    assert eventually(lambda: b"meanwhile" in log.read_bytes(), 10)


@pytest.mark.parametrize(
    ("how", "state", "reason"),
    [
        (signal.SIGKILL, "failed", "The server stopped abruptly"),
        (signal.SIGTERM, "cancelled", "The server was stopped"),
    ],
)
def test_a_restart_keeps_what_ended_and_explains_what_did_not(server, tmp_path, how, state, reason):
    spark, gate = server.connect(how.name), Gate(tmp_path)
    spark.client.set_retry_policies([])
    spark.conf.set("spark.app.name", "nightly")
    spark.addTag("load")
    in_worker(spark, lambda: print("all is well"))
    running = in_background(gate.frame(spark).collect)
    gate.wait_for(1)
    ended = eventually(lambda: [one for one in listed(server, how.name) if "output" in one], 10)[0]
    ended = server.admin("GET", f"/queries/{ended['queryId']}").json()

    server.restart(how)

    assert running.exception(20)
    cut, _ = listed(server, how.name)
    assert (cut["state"], cut["appName"], ended["tags"]) == (state, "nightly", ["load"])
    assert cut["error"].startswith(reason)
    assert server.admin("GET", f"/queries/{ended['queryId']}").json() == ended
    assert ended["output"] == "all is well" and "EvalPython" in ended["plan"]
    usage = server.admin("GET", "/usage", since=ended["startTime"]).json()["users"]
    assert [(one["userId"], one["queries"]) for one in usage] == [(how.name, 2)]
