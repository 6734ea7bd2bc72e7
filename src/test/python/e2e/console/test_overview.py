"""The overview and the workers. docs/console.png is a copy of target/screenshots/overview.png."""

import os
import re
import subprocess
import sys

import pytest
from file_probes import write
from harness import eventually
from playwright.sync_api import expect
from pyspark.sql import functions as F
from worker_probes import in_worker

from .browsing import choose, figure, link, open_session, photograph, region, rows


@pytest.mark.extended
def test_it_shows_who_holds_the_slots_and_who_has_used_them(console, connect, gate, tmp_path):
    wait = gate.function()

    def score(value):
        return wait(value)

    etl, dashboards, ada = connect("nightly-etl"), connect("dashboards"), connect("ada")
    etl.range(3_000_000).selectExpr("id", "id % 7 AS region").write.parquet(str(tmp_path / "sales"))
    dashboards.read.parquet(str(tmp_path / "sales")).groupBy("region").sum("id").collect()
    page = console("overview")
    expect(region(page, "Task slots")).to_contain_text("Every slot is free")

    ada.udf.register("score", score, "long")
    gate.start(ada.sql("SELECT score(id) AS churn_risk FROM range(0, 1, 1, 1)").collect)
    gate.wait_for(1)
    gate.start(etl.range(0, 12, 1, 12).select(F.udf(score, "long")("id")).collect)
    slots = rows(page, "Slots by user")
    expect(slots.filter(has_text="nightly-etl").get_by_role("cell")).to_have_text(
        ["nightly-etl", "1", "11"]
    )
    expect(slots).to_have_count(2)
    expect(page.get_by_role("img", name="2 of 2 in use, and 11 waiting.")).to_be_visible()
    expect(rows(page, "Running queries")).to_have_count(2)
    expect(figure(page, "Sessions")).to_have_text("3")
    photograph(page, "overview")

    choose(page, "Read")
    expect(rows(page, "Usage by user").first).to_have_text(re.compile(r"^dashboards.*iB$"))
    link(slots, "nightly-etl").click()
    expect(rows(page, "Queries")).to_have_text([re.compile("nightly-etlRunning")])


@pytest.mark.extended
def test_a_workers_memory_counts_its_child(console, connect, gate, api):
    wait = gate.function()

    def hold_in_a_child(value):
        program = "held = b'x' * (500 << 20); input()"
        with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE):
            return wait(value)

    def most_memory():
        workers = api("GET", "/workers")["executors"][0]["workers"]
        return max((worker["memoryBytes"] for worker in workers), default=0)

    spark = connect("ada")
    gate.start(spark.range(1).select(F.udf(hold_in_a_child, "long")("id")).collect)
    eventually(lambda: most_memory() > 500 << 20, 30)
    page = console("workers")
    largest = rows(page, "Workers of Driver").first.get_by_role("cell")
    expect(largest).to_contain_text(["ada", "Busy", re.compile(r"^[5-7]\d\d MiB$")])
    open_session(page, spark)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its workers")
def test_a_preloaded_model_shows_with_its_owner_while_it_loads(console, connect, gate, tmp_path):
    model = f"""
import os, pathlib, time
WEIGHTS = b"x" * (300 << 20)
folder, end = pathlib.Path({str(gate.folder)!r}), time.time() + 60
(folder / f"{{os.getpid()}}-loading").touch()
while not (folder / "open").exists() and time.time() < end:
    time.sleep(0.02)
"""
    spark = connect("modeller")
    spark.addArtifacts(write(tmp_path, "model.py", model), pyfile=True)
    spark.conf.set("spark.hearth.python.preload", "model")
    parent = gate.start(in_worker, spark, lambda: os.getppid())
    (pid,) = gate.wait_for(1)
    page = console("workers")
    servers = rows(page, "Fork servers of Driver")
    shown = [f"modeller {spark.session_id[:13]}", str(pid), re.compile(r"^[34]\d\d MiB$")]
    expect(servers.first.get_by_role("cell")).to_have_text(shown)
    expect(servers.filter(has_text="any session").first).to_be_visible()

    gate.open()
    assert parent.result(60) == pid
    expect(rows(page, "Workers of Driver").first).to_contain_text("modeller")
    expect(servers.first.get_by_role("cell")).to_have_text(shown)
    photograph(page, "workers")
    spark.stop()
    expect(servers.filter(has_text="modeller")).to_have_count(0)
