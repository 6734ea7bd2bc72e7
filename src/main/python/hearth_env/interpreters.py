"""Finds an interpreter of a minor version on this machine, or fetches one."""

import fcntl
import glob
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from hearth_env import BuildError, server_packages
from hearth_env.uv import Uv

# The conda client that fetches interpreters. It is large, so it is installed only when needed.
RATTLER = "py-rattler==0.30.0"

# Version managers' folders are searched directly: their shims run only the selected version.
_MANAGERS = [
    ("PYENV_ROOT", "~/.pyenv", "versions"),
    ("ASDF_DATA_DIR", "~/.asdf", "installs/python"),
    ("MISE_DATA_DIR", "~/.local/share/mise", "installs/python"),
]


def find(uv: Uv, version: str) -> str:
    if version == server_packages.VERSION:
        return sys.executable
    prefix = uv.root / "interpreters" / version
    if not (prefix / "complete").exists():
        if found := _on_the_machine(uv, version):
            return found
        try:
            _fetch_once(uv, version, prefix)
        except Exception as error:
            raise BuildError(
                f"The client runs Python {version} and the server {server_packages.VERSION}. Use "
                f"a client of the server's version, or have python{version} put on the PATH of "
                f"the server and its executors. It could not be fetched: {error}"
            ) from None
    return str(prefix / "bin/python")


def _on_the_machine(uv: Uv, version: str) -> str | None:
    for variable, default, inside in _MANAGERS:
        folder = Path(os.path.expanduser(os.environ.get(variable, default)), inside)
        found = glob.glob(f"{glob.escape(str(folder))}/{version}.*/bin/python{version}")
        patches = {
            int(m[1]): path for path in found if (m := re.search(r"\.(\d+)/bin/[^/]+$", path))
        }
        if patches:
            return patches[max(patches)]
    try:
        return uv.run("python", "find", "--system", "--no-project", f"cpython@{version}")
    except BuildError:
        return None


def _fetch_once(uv: Uv, version: str, prefix: Path) -> None:
    if uv.channel is None:
        raise BuildError("hearth.packages.fetch-interpreters is off.")
    with open(uv.root / f"tool/{version}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (prefix / "complete").exists():
            return
        # A conda prefix cannot be moved, so it is built in place and marked complete at the end.
        shutil.rmtree(prefix, ignore_errors=True)
        (uv.root / "uv").mkdir(exist_ok=True)
        # If this process is killed, the JVM's DiskCap deletes folders with this prefix.
        with tempfile.TemporaryDirectory(dir=uv.root / "uv", prefix=".tmp") as scratch:
            uv.pip("install", sys.executable, "--target", f"{scratch}/rattler", RATTLER)
            sys.path.insert(0, f"{scratch}/rattler")
            os.environ.update(uv.variables)
            _fetch(uv.channel, version, prefix, Path(scratch))
        (prefix / "complete").touch()


def _fetch(channel: str, version: str, prefix: Path, cache: Path) -> None:
    import asyncio
    import importlib

    rattler = importlib.import_module("rattler")

    async def fetch() -> None:
        records = await rattler.solve(
            [channel],
            # The second rules out the free-threaded build, for which few wheels exist.
            [f"python {version}.*", f"python_abi {version}.* *_cp{version.replace('.', '')}"],
            gateway=rattler.Gateway(cache_dir=cache / "channel"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)

    asyncio.run(fetch())
