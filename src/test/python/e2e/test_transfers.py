"""Large files, failures and the guide, on a server without authentication and with a small heap."""

import itertools
import os
import re
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import psutil
import pytest
import requests
from file_probes import write
from harness import QUICK_JVM, eventually
from home_files import Home, arriving
from restart.servers import Restartable
from test_guides import guide, run, unpack

pytestmark = pytest.mark.extended
LIMIT = 5 << 30
BLOCK = os.urandom(1 << 20)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Restartable(
        tmp_path_factory.mktemp("server"),
        f"--conf=hearth.files.max-file-size={LIMIT}",
        env={"HEARTH_JAVA_OPTS": f"{QUICK_JVM} -Xmx768m", "LANG": None, "LC_ALL": None},
    )
    yield running
    running.close()


@pytest.fixture
def home(server):
    return Home(server)


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)
    return path


def test_the_guide_prints_what_it_shows(server, tmp_path):
    blocks = unpack(guide("files.md").replace(":8080", f":{server.admin_port}"), server, tmp_path)
    run(tmp_path, sys.executable, "-c", blocks["python"])
    assert run(tmp_path, "bash", "-eo", "pipefail", "-c", blocks["sh"]) == blocks["text"]
    assert Home(server, user="ada").names() == []


def test_a_server_with_no_locale_keeps_a_name(home):
    home.put("名前/é", b"")
    assert home.names("名前") == ["é"]


@pytest.mark.timeout(600)
def test_five_gibibytes_pass_both_ways_in_little_memory(server, home):
    def resident():
        return psutil.Process(server.pid).memory_info().rss

    def collected():
        """What has outlived the young generation, where buffers that pile up would end."""
        metrics = requests.get(f"{server.admin_url}/q/metrics", timeout=20).text
        return float(re.search(r"^jvm_gc_memory_promoted_bytes_total (\S+)", metrics, re.M)[1])

    count, sent, received = LIMIT // len(BLOCK), 0, 0
    for _ in range(count):
        sent = zlib.crc32(BLOCK, sent)
    before, promoted, start = resident(), collected(), time.monotonic()
    try:
        home.put("large/file", itertools.repeat(BLOCK, count))
        stored = time.monotonic()
        for piece in home.get("large/file", stream=True).iter_content(1 << 20):
            received = zlib.crc32(piece, received)
        fetched = time.monotonic()
        archive = home.get("large", stream=True, format="zip")
        assert sum(map(len, archive.iter_content(1 << 20))) > LIMIT
        print(f"up {stored - start:.0f} s, down {fetched - stored:.0f} s,", end=" ")
        print(f"zip {time.monotonic() - fetched:.0f} s, {(resident() - before) >> 20} MiB more,")
        print(f"{(collected() - promoted) / 2**20:.0f} MiB promoted")
    finally:
        home.call("DELETE", "large")
    assert received == sent
    assert resident() - before < 400 << 20
    assert collected() - promoted < 64 << 20


@pytest.mark.timeout(600)
def test_a_client_copies_five_gibibytes(server, home, tmp_path):
    spark, start = server.connect("local"), time.monotonic()
    target = spark.conf.get("spark.hearth.home") + "/copied"
    try:
        spark.copyFromLocalToFs(str(sparse(tmp_path / "large", LIMIT)), target)
        print(f"copied in {time.monotonic() - start:.0f} s")
        assert os.path.getsize(target) == LIMIT
    finally:
        home.call("DELETE", "copied")


def test_over_http2_a_file_arrives_whole_or_not_at_all(server, home):
    curl = ["curl", "-fsS", "--http2-prior-knowledge", f"{server.admin_url}/api/v1/files/kept"]
    subprocess.run([*curl, "-T", "-"], input=BLOCK * 8, check=True, timeout=60)
    with subprocess.Popen([*curl, "-T", "-"], stdin=subprocess.PIPE) as upload:
        upload.stdin.write(BLOCK)
        eventually(lambda: sum(arriving(server)), 20)
        upload.kill()
    eventually(lambda: not arriving(server), 10)
    assert subprocess.check_output(curl, timeout=60) == BLOCK * 8


def test_a_file_past_the_limit_is_refused_quickly(server, home, tmp_path):
    home.put("kept", b"old")
    huge, spark = sparse(tmp_path / "huge", 1 << 40), server.connect("local")
    start = time.monotonic()
    with huge.open("rb") as content:
        answer = home.call("PUT", "kept", content)
    assert answer.status_code == 413
    assert "hearth.files.max-file-size" in answer.json()["detail"]
    with pytest.raises(Exception, match=r"hearth\.files\.max-file-size"):
        spark.copyFromLocalToFs(str(huge), spark.conf.get("spark.hearth.home") + "/kept")
    assert time.monotonic() - start < 15
    assert home.get("kept").content == b"old"


def test_abandoned_downloads_free_their_files_and_their_turns(server, home):
    home.put("slow/file", BLOCK * 32)
    logged = len(server.output())
    held = [home.get("slow/file", stream=True) for _ in range(31)]
    held.append(home.get("slow", stream=True, format="zip"))
    assert home.call("GET", "slow/file").status_code == 503
    assert home.names("slow") == ["file"]
    for download in held:
        download.close()
    process = psutil.Process(server.pid)
    eventually(lambda: not any("/slow/" in file.path for file in process.open_files()), 20)
    assert len(home.get("slow/file").content) == 32 << 20
    assert "ERROR" not in server.output()[logged:]


def test_a_zip_that_loses_a_file_breaks_off(home):
    home.put("result/a", BLOCK * 64)
    for _ in range(40):  # The end of the body can race with the closing of the connection.
        home.put("result/b", b"b")
        download = home.get("result", stream=True, format="zip")
        home.call("DELETE", "result/b")
        with pytest.raises(requests.RequestException):
            list(download.iter_content(1 << 20))


def test_a_folder_too_large_to_list_is_refused_and_can_be_deleted(server, home):
    home.put("crowded/a", b"first in the archive")
    folder = server.data_dir / "homes/local/crowded/many"
    folder.mkdir()
    for number in range(100_001):
        (folder / str(number)).touch()
    for answer in home.call("GET", "crowded/many"), home.call("GET", "crowded", format="zip"):
        assert answer.status_code == 400
        assert "over 100000 entries" in answer.json()["detail"]
    assert home.call("DELETE", "crowded").status_code == 204


def test_a_full_disk_leaves_the_old_file(server, home):
    home.put("kept", b"old")
    with server.full_disk():
        answer = home.call("PUT", "kept", BLOCK)
    assert "could not be stored" in answer.json()["detail"]
    assert (home.get("kept").content, arriving(server)) == (b"old", [])


def test_a_copy_to_another_disk_replaces_the_file(server, tmp_path):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        target = write(Path(folder), "file", "old")
        with open(target) as reader:
            server.connect().copyFromLocalToFs(write(tmp_path, "new", "new"), target)
            assert (reader.read(), Path(target).read_text()) == ("old", "new")
        assert (os.listdir(folder), arriving(server)) == (["file"], [])


def test_a_crash_leaves_the_old_file_and_repeats_no_copy(server, home, tmp_path):
    spark = server.connect("local", eager=True)
    spark.conf.set("mark", "stored")
    spark.copyFromLocalToFs(
        write(tmp_path, "a", "copied"), spark.conf.get("spark.hearth.home") + "/a"
    )
    home.put("a", b"answered")
    upload = home.begin("PUT", "a", {"content-length": str(2 << 20)})
    upload.send(BLOCK)
    eventually(lambda: sum(arriving(server)))
    server.restart()
    upload.close()
    assert spark.conf.get("mark") == "stored"
    assert (home.get("a").content, arriving(server)) == (b"answered", [])
