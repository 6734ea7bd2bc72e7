"""The guides in docs/using run as they are printed, and print what they show."""

import os
import re
import shlex
import subprocess
import sys

import pytest
from harness import ROOT

# A paragraph that says "save this as `NAME`" makes the block below it a file.
BLOCK = re.compile(
    r"(?:[Ss]ave this as `(?P<file>[^`]+)`(?:.+\n)+\n)?```(?P<language>\w+)\n(?P<text>(?s:.*?))```"
)
extended = pytest.mark.extended


def unpack(page, server, folder):
    """Saves the files of a page or a section, and returns its other blocks by their language."""
    blocks = {"python": "", "sh": "", "text": ""}
    page = page.replace("sc://localhost:15002", server.connect_url).replace("/tmp/", f"{folder}/")
    for file, language, text in BLOCK.findall(page):
        if file:
            (folder / file).parent.mkdir(exist_ok=True)
            (folder / file).write_text(text, encoding="utf-8")
        else:
            blocks[language] += text
    return blocks


def guide(name):
    return (ROOT / "docs" / "using" / name).read_text(encoding="utf-8")


def run(folder, *command):
    env = os.environ | {"DO_NOT_TRACK": "1"}  # Turns dbt's usage statistics off.
    env.pop("SPARK_CONNECT_MODE_ENABLED", None)  # Left behind by this process's own sessions.
    ran = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=580)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


@pytest.fixture(autouse=True)
def drop_what_the_guides_save(spark):
    yield
    spark.sql("DROP DATABASE IF EXISTS analytics CASCADE")
    for table in ("events", "planet_model", "readings", "weights"):
        spark.sql(f"DROP TABLE IF EXISTS {table}")


@pytest.mark.timeout(600)
@pytest.mark.parametrize(
    "name",
    [
        pytest.param("first-udf.md", marks=extended),
        pytest.param("load-and-save.md", marks=extended),
        pytest.param("models.md", marks=extended),
        "streams.md",
        "kept-streams.md",
        "migrating.md",
    ],
)
def test_a_guide_prints_what_it_shows(name, server, tmp_path):
    blocks = unpack(guide(name), server, tmp_path)
    assert blocks["text"]
    (tmp_path / "guide.py").write_text(blocks["python"], encoding="utf-8")
    assert run(tmp_path, sys.executable, "guide.py").split() == blocks["text"].split()


@extended
@pytest.mark.timeout(600)
@pytest.mark.parametrize(
    ("heading", "table", "first_column"),
    [
        ("dbt", "analytics.squares", [0, 1, 2, 3]),
        ("Declarative pipelines", "weights", ["0 kg", "1 kg", "2 kg"]),
    ],
)
def test_a_tool_makes_its_table(heading, table, first_column, server, spark, tmp_path):
    section = guide("tools.md").split(f"\n## {heading}\n")[1].split("\n## ")[0]
    install, commands = unpack(section, server, tmp_path)["sh"].split("\n", 1)
    uv = [sys.executable, "-m", "uv", "run", "--system-certs", "--no-project", "--isolated"]
    uv += [f"--with={package}" for package in shlex.split(install.removeprefix("pip install"))]
    run(tmp_path, *uv, "bash", "-ec", commands)
    assert sorted(row[0] for row in spark.table(table).collect()) == first_column
