"""The commands of docs/operating/admin.md print what that page says."""

import re
import shutil
import subprocess

import pytest
from harness import ROOT
from probes import PREFIX, seen

PAGE = (ROOT / "docs" / "operating" / "admin.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```sh\n(.*?)```(?:\n\n```text\n(.*?)```)?", PAGE, re.DOTALL)
SEPARATOR = "-- end of example --\n"
MISSING = [tool for tool in ("curl", "jq", "grpcurl") if not shutil.which(tool)]


@pytest.fixture(scope="module")
def server(start_server):
    """The page shows the outputs of a server that has no other session."""
    return start_server()


@pytest.mark.extended
@pytest.mark.skipif(bool(MISSING), reason=f"not on PATH: {', '.join(MISSING)}")
def test_each_example_prints_what_the_page_shows(server, connect):
    spark = connect("ada", {PREFIX + "API_KEY": "hunter2", PREFIX + "REGION": "north"})
    assert seen(spark, "REGION") == "north"
    script = "".join(f"{commands}printf -- '{SEPARATOR}'\n" for commands, _ in EXAMPLES)
    result = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script.replace(":8080", f":{server.admin_port}")],
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr

    outputs = result.stdout.split(SEPARATOR)[:-1]
    assert len(outputs) == PAGE.count("```sh")
    for (commands, shown), output in zip(EXAMPLES, outputs, strict=True):
        assert output == shown, commands
