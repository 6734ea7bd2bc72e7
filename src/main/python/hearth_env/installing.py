"""Makes a virtual environment that holds exactly what a lock says."""

import os
import stat
import subprocess
from pathlib import Path
from typing import Any

from hearth_env import interpreters, server_packages, trial
from hearth_env.uv import Uv


def install(uv: Uv, folder: Path, lock: dict[str, Any], workers: dict[str, Any]) -> int:
    """Returns the environment's size in bytes."""
    version, venv = lock["python"], folder / "venv"
    own = server_packages.read(uv.root).items()
    present = {f"{name}=={one.version}" for name, one in own if one.runs_on(version)}
    missing = []
    for line in lock["packages"]:
        source = line.partition(" --hash=")[0]
        if source in lock["wheels"]:
            name = server_packages.normalized(source.partition("-")[0])
            missing.append(f"{name} @ {(folder / 'wheels' / source).as_uri()}{line[len(source) :]}")
        elif source not in present:
            missing.append(line)

    uv.run("venv", "--quiet", "--no-project", "--python", interpreters.find(uv, version), venv)
    if missing:
        (folder / "lock.txt").write_text("\n".join(missing))
        uv.pip(
            "install",
            venv / "bin/python",
            *("--requirements", folder / "lock.txt", "--no-deps"),
            *("--link-mode", "hardlink", "--no-compile-bytecode"),
        )
    packages = venv / f"lib/python{version}/site-packages"
    needs_trial = trial.is_needed(packages)
    # A .pth file adds the server's packages. Its "~" sorts last, so the session's packages win.
    behind = "".join(f"; site.addsitedir({path!a})" for path in server_packages.folders())
    # Container images often turn bytecode off, and each new worker would recompile its imports.
    start = f"import site, sys; sys.dont_write_bytecode = False{behind}\n"
    (packages / "~server.pth").write_text(start)
    size = _seal(venv) + sum(wheel.stat().st_size for wheel in folder.glob("wheels/*"))
    if needs_trial:
        trial.run(uv.root, venv, workers)
    return size


def compile_modules(python: str, venv: Path) -> None:
    """Writes the bytecode that confined workers cannot. It runs nothing of the environment's."""
    os.nice(19)
    command = [python, "-I", "-S", "-m", "compileall", "-qq", str(venv / "lib")]
    subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)


def _seal(venv: Path) -> int:
    """Makes all but __pycache__ read-only, as environments share files. Returns the size."""
    size = 0
    for parent, _, names in os.walk(venv, topdown=False):
        for name in names:
            status = os.lstat(path := os.path.join(parent, name))
            size += status.st_size
            if stat.S_ISREG(status.st_mode) and status.st_mode & 0o222:
                os.chmod(path, status.st_mode & 0o555)
        if any(name.endswith(".py") for name in names):
            os.makedirs(os.path.join(parent, "__pycache__"), exist_ok=True)
        if not parent.endswith("__pycache__"):
            os.chmod(parent, 0o555)
    return size
