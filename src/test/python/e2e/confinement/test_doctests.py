"""Of PySpark's own doctests, only those that need something refused fail for a confined user."""

import json
import sys
from pathlib import Path

import pytest
from shipping import programs

from confinement.site import CONDITION

NEED_TRUST = {"getFunction", "input_file_name", "java_method", "reflect", "try_reflect"}


@pytest.mark.extended
@pytest.mark.timeout(900)
def test_pysparks_doctests(server, tmp_path):
    urls = [
        f"{server.connect_url}/;token={server.tokens.add('ada', role)}"
        for role in ("user", "trusted")
    ]
    script = Path(__file__).with_name("doctests.py").read_text()
    printed = programs.run(sys.executable, "-c", script, *urls, cwd=tmp_path, timeout=850)
    outcome = json.loads(printed.splitlines()[-1])
    print(json.dumps(outcome, indent=1))

    assert outcome["ran"] > 700 and outcome["failed"] < outcome["ran"] / 10
    assert {name.rpartition(".")[2] for name in outcome["only confined"]} == NEED_TRUST
    assert all(CONDITION in output for output in outcome["only confined"].values())
