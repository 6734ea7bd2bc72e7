"""Lets Python find one version of a session's uploads, the latest upload first.

The JVM lays the version out in a folder. A file beside it lists the uploads, oldest first: "+" and
the name of an archive of modules, or "=" and any other name, each ended by NUL.
"""

import contextlib
import functools
import importlib
import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import IO, Any

_NEVER_SHADOWED = ("pyspark", "py4j", "hearth_worker", "hearth_arrow")


@functools.cache
def use(folder: str) -> None:
    """From now on, imports and SparkFiles see this folder. A process only ever has one."""
    entries = []
    with contextlib.suppress(FileNotFoundError), open(folder + ".order", "rb") as order:
        entries = [os.fsdecode(entry) for entry in order.read().split(b"\0")[-2::-1]]
    archives = [os.path.join(folder, entry[1:]) for entry in entries if entry[0] == "+"]
    own = [folder, *archives]
    rest = [path for path in sys.path if path not in own]
    sys.path[:] = [*own, *rest]
    if entries:
        finder = _LatestFirst(folder, entries, rest)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)

    _spark_files()._root_directory = folder
    _spark_files()._is_running_on_worker = True


def setup_spark_files(infile: IO[bytes]) -> None:
    """Replaces PySpark's own: skips the folder that Spark sends, which is not this version's."""

    def number() -> int:
        return int.from_bytes(infile.read(4), "big")

    infile.read(number())
    for _ in range(number()):
        include = _spark_files().get(infile.read(number()).decode())
        if include not in sys.path:
            sys.path.insert(1, include)


def _spark_files() -> Any:
    return importlib.import_module("pyspark.core.files").SparkFiles


def _is_installed(wheel: str) -> bool:
    """An environment keeps the uploaded wheels that it was built from."""
    return os.path.exists(os.path.join(os.path.dirname(sys.prefix), "wheels", wheel))


class _LatestFirst:
    """Imports a module from the latest upload that has it.

    sys.path cannot do that, since no order of it puts an archive between two files of one folder.
    """

    def __init__(self, folder: str, entries: list[str], installed: list[str]) -> None:
        self._folder = folder
        self._entries = entries
        self._installed = installed

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if path is not None:
            return None
        if name in _NEVER_SHADOWED:
            return PathFinder.find_spec(name, self._installed)
        unnamed = None
        for entry in self._entries:
            upload = entry[1:]
            is_wheel = entry[0] == "=" and upload.endswith(".whl")
            spec = self._find_in(upload, entry[0] == "+" or is_wheel, name)
            # A folder without __init__.py is a namespace package, which sys.path puts together.
            if not (spec and spec.loader):
                continue
            if is_wheel and not _is_installed(upload):
                unnamed = unnamed or upload
                continue
            if unnamed:
                print(
                    f"{name} comes from {upload}. To use the later upload {unnamed}, "
                    "name it in spark.hearth.python.packages.",
                    file=sys.stderr,
                )
            return PathFinder.find_spec(name, self._installed) if is_wheel else spec
        return None

    def _find_in(self, upload: str, is_archive: bool, name: str) -> ModuleSpec | None:
        place = os.path.join(self._folder, upload)
        if is_archive:
            return PathFinder.find_spec(name, [place])
        if upload == name + ".py":
            return importlib.util.spec_from_file_location(name, place)
        return PathFinder.find_spec(name, [self._folder]) if upload == name else None
