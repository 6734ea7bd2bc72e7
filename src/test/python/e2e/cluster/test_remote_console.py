"""The console shows the workers, the environment and the output of remote executors."""

import os
import re

import psutil
import pytest
from console.browsing import chromium, figure, go, region, rows
from console.conftest import visit  # noqa: F401
from package_index import wheel
from playwright.sync_api import expect
from pyspark.sql import functions as F
from slot_probes import Gate
from worker_probes import in_background

pytestmark = pytest.mark.extended


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def test_a_query_on_two_executors_is_seen_while_it_runs(
    visit,  # noqa: F811
    cluster,
    server,
    connect,
    tmp_path,
):
    spark, gate = connect("watched"), Gate(tmp_path / "gate")
    package = wheel(tmp_path, "watcher", "1.5")
    spark.addArtifacts(str(package), file=True)
    spark.conf.set("spark.hearth.python.packages", package.name)
    spark.conf.set("spark.hearth.python.preload", "watcher")
    wait = gate.function()

    def talk(value):
        import watcher

        print(f"version {watcher.VERSION} in {os.getpid()}", flush=True)
        return wait(value)

    page = visit(server, f"session?user=watched&id={spark.session_id}")
    query = in_background(spark.range(0, 2, 1, 2).select(F.udf(talk, "long")("id")).collect)
    try:
        pids = gate.wait_for(2, 90)
        assert {cluster.executor_of(pid) for pid in pids} == set(cluster.executors())
        for pid in pids:
            expect(page.get_by_role("log")).to_contain_text(f"version 1.5 in {pid}")
        python = region(page, "Python environment")
        expect(figure(python, "State")).to_have_text("Ready")
        expect(python).to_contain_text("watcher")

        go(page, "python")
        held = rows(page, "Python environments").filter(has_text="watched")
        expect(held).to_have_text([re.compile("watcher.*Ready")])

        go(page, "workers")
        for pid in pids:
            worker = page.get_by_role("row").filter(has=cell(page, pid))
            expect(worker).to_have_text(re.compile("^watched.*Busy"))
            executor = page.get_by_role("region", name="Executor").filter(has=worker)
            parent = cell(page, psutil.Process(pid).ppid())
            servers = executor.get_by_role("table", name="Fork servers")
            expect(servers.get_by_role("row").filter(has=parent)).to_contain_text("watched")
    finally:
        gate.open()
    assert len(query.result(60)) == 2
    spark.stop()
    expect(page.get_by_text("watched")).to_have_count(0)


def cell(page, value):
    return page.get_by_role("cell", name=str(value), exact=True)
