"""Runs the console examples of docs/operating/security.md in order, as if in one shell."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ROOT

PAGE = (ROOT / "docs" / "operating" / "security.md").read_text(encoding="utf-8")


def examples():
    """Each command, and a pattern for its output, in which "..." stands for any text."""
    for block in re.findall(r"```console\n(.*?)```", PAGE, re.DOTALL):
        for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            command, _, output = example.partition("\n")
            yield command, ".*".join(re.escape(part.strip()) for part in output.split("..."))


@pytest.mark.extended
def test_each_example_prints_what_the_page_shows(start_server):
    missing = [tool for tool in ("curl", "grpcurl", "openssl") if not shutil.which(tool)]
    if missing:
        pytest.skip(f"The examples of security.md need {' and '.join(missing)} on PATH")
    server = start_server()
    folder = server.data_dir.parent
    env = server.env | {"PATH": f"{Path(sys.executable).parent}:{server.env['PATH']}"}
    (folder / "exported").touch()
    ran = 0

    for command, pattern in examples():
        if command.startswith("bin/hearth --"):
            server.stop()
            server = start_server(*shlex.split(command)[1:], env=server.env, cwd=folder)
            continue
        command = command.replace("bin/hearth", shlex.quote(str(ROOT / "bin" / "hearth")))
        command = command.replace(":8080", f":{server.admin_port}")
        command = command.replace(":15002", f":{server.connect_port}")
        script = f". ./exported; {command}; status=$?; export -p > exported; exit $status"
        done = subprocess.run(
            ["bash", "-c", script],
            cwd=folder,
            env=env,
            capture_output=True,
            text=True,
            timeout=90,
            check=False,
        )
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        printed = done.stdout.strip().replace(f":{server.connect_port}", ":15002")
        assert not pattern or re.fullmatch(pattern, printed, re.DOTALL), f"{command}\n{printed}"
        ran += 1

    assert ran >= 10
