"""The examples of docs/operating/containers.md, under names that no user's own container has."""

import re
import shlex

from harness import ROOT

from shipping.engine import IMAGE

PAGE = (ROOT / "docs/operating/containers.md").read_text(encoding="utf-8").replace("\\\n", "")
NAME = "hearth-test"


def renamed(text, connect_port=15002, admin_port=8080, name=NAME):
    text = re.sub(r"(--name|--volume|exec|name:) hearth\b", rf"\1 {name}", text)
    text = text.replace(":15002:", f":{connect_port}:").replace(":8080:", f":{admin_port}:")
    return text.replace("hearth:0.1.0", IMAGE)


def command(start, *ports):
    """The arguments of the one command that starts with this text."""
    (line,) = (line for line in PAGE.splitlines() if line.startswith(start))
    return shlex.split(renamed(line, *ports))[1:]


def block(language):
    return renamed(re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1])
