"""The warnings of a heap and a disk that are really short of room."""

import re
import shutil
from pathlib import Path

import pytest
import requests
from harness import ROOT
from playwright.sync_api import expect
from pyspark import StorageLevel
from pyspark.sql import functions as F
from sharing.users import jcmd, session_of
from tables.test_full_disk import LAUNCHER

pytestmark = pytest.mark.extended


@pytest.fixture(scope="module")
def small(browser, start_server, tmp_path_factory):
    """Its data folder has a small file system to itself, and cached rows may fill its heap."""
    launcher = tmp_path_factory.mktemp("launcher") / "hearth"
    launcher.write_text(LAUNCHER.format(ROOT / "bin" / "hearth"))
    launcher.chmod(0o755)
    confs = "spark.driver.memory=896m", "spark.memory.fraction=1"
    return start_server(*(f"--conf={conf}" for conf in confs), launcher=launcher)


def test_a_nearly_full_disk_is_shown_until_there_is_room(visit, small):
    filler = Path(f"/proc/{small.pid}/root{small.data_dir}/filler")
    filler.touch()
    page = visit(small)
    warning = page.locator(".banner").filter(has_text="The data folder is nearly full")
    expect(page.get_by_text("Nothing is running")).to_be_visible()
    expect(warning).to_have_count(0)

    filler.write_bytes(bytes(shutil.disk_usage(filler).free - (5 << 20)))
    expect(warning).to_contain_text(re.compile(r" [45](\.\d)? MiB of \d+ MiB is free"))
    filler.unlink()
    expect(warning).to_have_count(0)


def test_a_low_heap_is_shown_until_there_is_room(visit, small):
    page = visit(small)
    warning = page.locator(".banner").filter(has_text="The server's heap is low")
    expect(page.get_by_text("Nothing is running")).to_be_visible()
    expect(warning).to_have_count(0)

    spark = session_of(small, "ada")
    held, status = [], {"heapLow": False, "heapLiveBytes": 200 << 20}
    while not status["heapLow"]:
        # In ever smaller steps, because the guard stops large tasks where the warning begins.
        room = (672 << 20) - status["heapLiveBytes"]
        rows = max(room // 20, 1_000_000)
        held.append(spark.range(0, rows, 1, 40).select(F.xxhash64("id", F.lit(len(held)))))
        assert held[-1].persist(StorageLevel.MEMORY_ONLY).count() == rows and len(held) < 20
        # Only a collection tells what is alive, and an idle server would run none.
        jcmd(small, "GC.run")
        status = requests.get(f"{small.admin_url}/api/v1/status", timeout=20).json()
    expect(warning).to_contain_text(re.compile(r"[67]\d\d MiB of 896 MiB is in use"))

    held[0].unpersist(blocking=True)
    jcmd(small, "GC.run")
    expect(warning).to_have_count(0)
    spark.stop()
