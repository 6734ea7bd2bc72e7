"""Proves that workers start in a new environment, since packages declare less than they need."""

import functools
import importlib.machinery
import importlib.metadata
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hearth_worker import confinement
from hearth_worker.confinement import places
from hearth_worker.probe import probe

from hearth_env import BuildError, pyspark_needs, server_packages
from hearth_env.trial_worker import STARTED

_MAX_REASON = 600


def is_needed(packages: Path) -> bool:
    """Pure Python under new names changes nothing that a worker imports, and saves the seconds."""
    names = {one.name.removesuffix(".py") for one in packages.iterdir()}
    names -= {"__pycache__", "_virtualenv", "_virtualenv.pth"}
    finder, servers = importlib.machinery.PathFinder, server_packages.folders()
    return (
        any(name.endswith(".pth") or name == "sitecustomize" for name in names)
        or any(finder.find_spec(name, servers) for name in names if name.isidentifier())
        or any(packages.rglob("*.so"))
    )


def run(root: Path, venv: Path, workers: dict[str, Any]) -> None:
    """This runs the packages' code, so it gets a worker's variables, and is confined like one."""
    own = server_packages.read(root)
    present = sorted(pyspark_needs.IMPORTED & own.keys())
    with tempfile.TemporaryDirectory(dir=venv.parent) as links:
        found = probe(links, workers["engine"])
        if len(found) == 1:
            raise BuildError(f"The server's Python {found[0]}")
        path = [links, *found[2:], str(Path(__file__).parents[1])]
        path += filter(None, [workers["variables"].get("PYTHONPATH")])
        variables = workers["variables"] | {"PYTHONPATH": os.pathsep.join(path)}
        confine = None
        if workers["confined"]:
            variables |= {"HOME": links, "TMPDIR": links}
            confine = functools.partial(confinement.confine, _places(venv, links))
        # A file and not a pipe, which a process that an import has started could keep open.
        with tempfile.TemporaryFile("w+", dir=links, errors="replace") as output:
            status = subprocess.call(
                [venv / "bin/python", "-m", "hearth_env.trial_worker", *present],
                cwd=links,
                env=variables,
                preexec_fn=confine,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
            output.seek(0)
            last = output.read().strip().rpartition("\n")[2]
    if last != STARTED:
        reason = last if status == 1 else f"Python ended with status {status}. {last}"
        raise BuildError(
            f"A worker cannot start with these packages. {reason[:_MAX_REASON]}\n"
            + _advice(venv, own)
        )


def _places(venv: Path, folder: str) -> str:
    # sys.path holds this tool's own folder, and after the probe also PySpark's archives.
    readable = [f"r{path}" for path in (*places.readable(), venv)]
    return "\n".join([*readable, f"p{(venv / 'bin/python').resolve().parents[1]}", f"h{folder}"])


def _advice(venv: Path, own: dict[str, server_packages.Package]) -> str:
    installed = importlib.metadata.distributions(path=[*map(str, venv.glob("lib/*/site-packages"))])
    replaced = sorted(
        f"{name} {one.version} for {own[name].version}"
        for one in installed
        if (name := server_packages.normalized(one.name)) in own
        and one.version != own[name].version
    )
    advice = "Ask for another version of the package that fails, or leave it out."
    if replaced:
        advice += f" Or go back to the server's versions: this set has {', '.join(replaced[:20])}."
    return advice
