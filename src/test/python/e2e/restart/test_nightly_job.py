"""docs/using/nightly-job.md runs as it is printed, for a confined user, through a kill -9."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from security.credentials import TokenFile
from test_guides import BLOCK, guide

from restart.servers import Restartable

pytestmark = [
    pytest.mark.extended,
    pytest.mark.timeout(300),
    pytest.mark.skipif(not (shutil.which("curl") and shutil.which("jq")), reason="no curl or jq"),
]


@pytest.fixture
def server(tmp_path):
    tokens = TokenFile(tmp_path / "tokens")
    token = tokens.add("etl", "user")
    running = Restartable(tmp_path, env={"HEARTH_AUTH_TOKENS_FILE": tokens.path})
    running.token = token
    yield running
    running.close()


def test_the_owner_finds_last_nights_failure_after_a_restart(server, tmp_path):
    page = guide("nightly-job.md").replace(":15002", f":{server.connect_port}")
    blocks = [text for _, _, text in BLOCK.findall(page.replace(":8080", f":{server.admin_port}"))]
    store, script, keep_url, crontab, find, shown, rotate = blocks
    (tmp_path / "nightly.py").write_text(script, encoding="utf-8")
    definitions = store[: store.index("\napi -X")] + "\n"
    nightly = crontab.split(maxsplit=5)[5]

    def shell(commands, status=0):
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        env = {"PATH": path, "HOME": str(tmp_path), "TOKEN": server.token}
        ran = subprocess.run(
            ["sh", "-ec", commands], cwd=tmp_path, env=env, capture_output=True, timeout=100
        )
        log = tmp_path / "nightly.log"
        assert ran.returncode == status, (ran.stderr, log.exists() and log.read_text())
        return ran.stdout.decode()

    shell(store + keep_url)
    shell(nightly, status=1)
    server.restart()
    assert shell(definitions + find) == shown
    shell(definitions + rotate + nightly)

    stored = b"".join(file.read_bytes() for file in (server.data_dir / "history").iterdir())
    assert b"asking for EUR" in stored and b"key-of-20" not in stored
