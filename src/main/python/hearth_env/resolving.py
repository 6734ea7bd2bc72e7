"""Resolves requirements with uv, which keeps the server's version of a package where it can."""

import contextlib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from hearth_env import BuildError, interpreters, pyspark_needs, server_packages
from hearth_env.uv import Uv
from hearth_env.versions import release


def resolve(uv: Uv, folder: Path, wanted: dict[str, Any], allow_urls: bool) -> list[str]:
    """Returns the pinned lines of a PackageLock."""
    version, requirements = wanted["python"], wanted["requirements"]
    uploaded = [one["wheel"] for one in requirements if one["wheel"]]
    if not allow_urls:
        for wheel in uploaded:
            _refuse_urls_in(folder / "wheels" / wheel)
    python = interpreters.find(uv, version)
    own = server_packages.read(uv.root)
    links = [server_packages.stand_ins(uv.root).as_uri(), uv.variables.get("UV_FIND_LINKS")]

    def write(name: str, lines: Iterable[str]) -> Path:
        (folder / name).write_text("".join(f"{line}\n" for line in lines))
        return folder / name

    def compile_with(names: set[str], limits: list[str], *options: str) -> list[str]:
        # uv prefers the versions in an existing output file, so seed it with the server's.
        output = write("lock.txt", (f"{name}=={one.version}" for name, one in own.items()))
        uv.pip(
            "compile",
            python,
            write("set.txt", [*(_line(one, folder) for one in requirements), *sorted(names)]),
            *("--constraints", write("pyspark.txt", limits)),
            *("--excludes", write("excluded.txt", wanted["excluded"])),
            *("--output-file", output, "--no-header", "--no-annotate"),
            *options,
            UV_FIND_LINKS=",".join(filter(None, links)),
        )
        return re.findall(r"^\w.*", output.read_text(), re.MULTILINE)

    needed = pyspark_needs.IMPORTED & own.keys()
    decided = needed | {one["name"] for one in requirements}
    # The server's compiled packages must be installed anew for another Python. They are pinned,
    # since by name alone an index might return an unrelated package or another build.
    compiled = {
        f"{name}=={one.version}"
        for name, one in own.items()
        if name not in decided and not one.runs_on(version)
    }

    def choose(limits: list[str]) -> list[str]:
        # Uploaded wheels that need only the server's packages work without an index.
        if not compiled and all(one["wheel"] or one["name"] in own for one in requirements):
            with contextlib.suppress(BuildError):
                return compile_with(needed, limits, "--no-index")
        try:
            return compile_with(needed | compiled, limits)
        except BuildError as error:
            # One of the server's packages may not exist for this version of Python.
            if not compiled or not _is_conflict(error):
                raise
            return compile_with(needed, limits)

    try:
        pins = choose(pyspark_needs.LIMITS)
    except BuildError as error:
        if not _is_conflict(error) or not any(name in str(error) for name in pyspark_needs.OLDEST):
            raise
        # uv words PySpark's limits as the user's own, and stops at the first that is not met.
        unlimited = []
        with contextlib.suppress(BuildError):
            unlimited = compile_with(set(), [])
        raise BuildError(f"{pyspark_needs.too_old(unlimited)}\n{error}") from None
    if pyspark_needs.arrow_is_too_new(pins):
        try:
            pins = choose([*pyspark_needs.LIMITS, pyspark_needs.ARROW_FOR_NUMPY_1])
        except BuildError as error:
            raise BuildError(
                f"This set leads to NumPy 1, which works only with "
                f"{pyspark_needs.ARROW_FOR_NUMPY_1}. Allow that, or NumPy 2.\n{error}"
            ) from None

    lines = []
    for pin in pins:
        source = next((one for one in uploaded if unquote(pin).endswith(f"/wheels/{one}")), pin)
        hashes = {h for one in requirements if _asks_for(one, pin, source) for h in one["hashes"]}
        lines.append(" --hash=".join([source, *sorted(hashes)]))
    return lines


def _is_conflict(error: BuildError) -> bool:
    return "No solution found" in str(error)


def _asks_for(requirement: dict[str, Any], pin: str, source: str) -> bool:
    """Whether this requirement led to the pin. One whose marker is false may name another."""
    name = re.split("[ =]", pin)[0]
    if requirement["wheel"]:
        return bool(requirement["wheel"] == source)
    exact = re.fullmatch(r"==[\w.+!-]+", requirement["versions"] or "")
    is_another = requirement["marker"] and exact and release(exact[0]) != release(pin)
    return requirement["name"] == name and not is_another


def _line(requirement: dict[str, Any], folder: Path) -> str:
    wheel, marker = requirement["wheel"], requirement["marker"]
    url = (folder / "wheels" / wheel).as_uri() if wheel else requirement["url"]
    line = requirement["name"] + requirement["extras"]
    line += f" @ {url}" if url else requirement["versions"]
    return f"{line} ; {marker}" if marker else str(line)


def _refuse_urls_in(wheel: Path) -> None:
    """uv follows the URLs in a wheel that it is given as a file, though not in an index's."""
    import zipfile

    try:
        with zipfile.ZipFile(wheel) as archive:
            files = [one for one in archive.infolist() if one.filename.endswith("/METADATA")]
            metadata = b"\n".join(map(archive.read, files))
    except zipfile.BadZipFile as error:
        raise BuildError(f"{wheel.name} is damaged ({error}). Upload it again.") from None
    # Not parsed as mail, since uv might parse it otherwise. It also decodes words such as =?...?=.
    needs = re.findall(rb"(?im)^requires-dist.*(?:\n[ \t].*)*", metadata)
    if any(b"@" in one or b"=?" in one for one in needs):
        raise BuildError(
            f"{wheel.name} depends on a URL, and hearth.packages.allow-urls is off, "
            "or the session is confined."
        )
