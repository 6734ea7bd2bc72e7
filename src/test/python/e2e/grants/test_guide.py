"""docs/using/team.md runs as it is printed, from an empty server."""

import re
import subprocess
import sys

import pytest
from harness import ROOT
from test_guides import guide, run, unpack

pytestmark = [pytest.mark.extended, pytest.mark.timeout(90)]


def test_the_guide_prints_what_it_shows(start_server, tmp_path, monkeypatch):
    server = start_server()
    blocks = unpack(guide("team.md").replace(":8080", f":{server.admin_port}"), server, tmp_path)
    for command in map(str.split, blocks["sh"].splitlines()):
        made = subprocess.check_output(command, cwd=ROOT, env=server.env, text=True, timeout=60)
        monkeypatch.setenv(f"{command[2].upper()}_TOKEN", re.search(r"token=([\w-]+)", made)[1])
    (tmp_path / "guide.py").write_text(blocks["python"].replace("127.0.0.1", "localhost"))
    assert run(tmp_path, sys.executable, "guide.py").split() == blocks["text"].split()
