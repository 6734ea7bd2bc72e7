"""Somebody has classed everything that Spark and Delta have, as allowed or as refused."""

import re
import subprocess
from pathlib import Path

import pytest
from harness import ROOT

HERE = Path(__file__).parent
LISTS = ROOT / "src/main/resources/dev/hearth/access"


@pytest.fixture(autouse=True)
def through_a_gateway():
    """This module needs no server."""


def names_in(file):
    prefix, names = "", set()
    for word in re.sub("#.*", "", file.read_text()).split():
        if word.startswith("["):
            prefix = word[1:-1]
        else:
            names.add(prefix + word)
    return names


def holds(names, name):
    return name in names or any(one[-1] == "*" and name.startswith(one[:-1]) for one in names)


def test_each_message_command_format_option_and_conf_is_on_one_list():
    app = ROOT / "target/quarkus-app"
    jars = [
        jar
        for jar in (*app.glob("lib/main/*.jar"), *app.glob("delta/*.jar"))
        if re.search("spark-(sql|catalyst|hive|pipelines)_|delta-spark", jar.name)
    ]
    class_path = ":".join(f"{app}/{folder}/*" for folder in ("lib/main", "lib/boot", "delta"))
    command = ["java", "-XX:TieredStopAtLevel=1", "-cp", class_path, HERE / "Survey.java", *jars]
    found = subprocess.run(command, capture_output=True, text=True, timeout=100, check=True).stdout
    found = [line.split() for line in found.splitlines()]

    allowed = {kind: names_in(LISTS / f"{kind}.txt") for kind, _ in found}
    refused = names_in(HERE / "refused.txt")
    assert set(allowed) == {"messages", "commands", "formats", "options", "confs"}
    assert [one for one in found if holds(allowed[one[0]], one[1]) == holds(refused, one[1])] == []
