"""Runs one command. Reads a line of JSON from stdin, and prints the answer as the last line."""

import json
import os
import signal
import sys
import threading
from pathlib import Path
from typing import Any

from hearth_env import BuildError, indexes, installing, interpreters, resolving, server_packages
from hearth_env.uv import Uv


def main() -> None:
    os.setpgid(0, 0)
    request = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_die_with_the_input, daemon=True).start()
    variables = dict(os.environ)
    try:
        variables = indexes.variables(request["indexes"])
        answer = _run(sys.argv[1], request, variables)
    except Exception as error:
        reason = str(error) if isinstance(error, BuildError) else f"{type(error).__name__}: {error}"
        configured = [*request["indexes"], request["channel"] or ""]
        answer = {"error": indexes.without_secrets(reason, variables, configured)}
    print("\n" + json.dumps(answer), flush=True)
    # Kills the whole process group, including anything that a source build has left running.
    os.killpg(0, signal.SIGKILL)


def _run(command: str, request: dict[str, Any], variables: dict[str, str]) -> dict[str, Any]:
    root = Path(request["root"])
    if command == "survey":
        return {"base": server_packages.survey(root)}
    uv = Uv(root, variables, request["allowSourceBuilds"], request["channel"])
    folder = Path(request["folder"])
    if command == "compile":
        installing.compile_modules(interpreters.find(uv, request["python"]), folder / "venv")
        return {}
    if command == "resolve":
        return {"packages": resolving.resolve(uv, folder, request["set"], request["allowUrls"])}
    return {"sizeBytes": installing.install(uv, folder, request["lock"], request["workers"])}


def _die_with_the_input() -> None:
    while os.read(0, 1):
        pass
    os.killpg(0, signal.SIGKILL)


main()
