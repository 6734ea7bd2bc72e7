"""Runs uv, with the store's cache and the operator's rules."""

import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from dataclasses import dataclass
from pathlib import Path

from hearth_env import BuildError, indexes

# As in requirements.txt.
UV = "uv==0.13.15"

_MAX_REASON = 6000

_WANTS_A_BUILD = re.compile("--no-build|no usable wheels|[Bb]uilding .*source.* is disabled")
_WITHOUT_A_WHEEL = (
    "Only wheels are installed. If no other version has one, make it with `pip wheel`, send it "
    "with spark.addArtifacts(path, file=True) and name the file, or have the operator turn on "
    "hearth.packages.allow-source-builds, which does not apply to confined users."
)


@dataclass(frozen=True)
class Uv:
    root: Path
    variables: dict[str, str]
    source_builds: bool
    channel: str | None

    def run(self, *arguments: str | Path, **variables: str) -> str:
        options = ["--cache-dir", self.root / "uv", "--no-python-downloads", "--color", "never"]
        return _run([self._program(), *options, *arguments], self.variables | variables)

    def pip(self, command: str, python: str | Path, *arguments: str | Path, **more: str) -> None:
        rules = [] if self.source_builds else ["--no-build"]
        if indexes.NO_INDEX in self.variables and "--no-index" not in arguments:
            rules.append("--no-index")
        try:
            self.run("pip", command, "--quiet", "--python", python, *rules, *arguments, **more)
        except BuildError as error:
            if self.source_builds or not _WANTS_A_BUILD.search(str(error)):
                raise
            # uv's hint names an option that a session cannot give.
            reason = re.sub(r"\s*hint: .*--no-build.*", "", str(error))
            raise BuildError(f"{reason}\n{_WITHOUT_A_WHEEL}") from None

    def _program(self) -> Path:
        """An executor's interpreter, or one that the operator chose, may have come without uv."""
        own = Path(sysconfig.get_path("scripts"), "uv")
        if own.exists():
            return own
        folder = self.root / UV.replace("==", "-")
        if not folder.exists():
            (self.root / "scratch").mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.root / "scratch") as scratch:
                self._install_into(Path(scratch, "uv"))
                try:
                    os.rename(Path(scratch, "uv"), folder)
                except OSError:
                    if not folder.exists():
                        raise
        return folder / "bin/uv"

    def _install_into(self, folder: Path) -> None:
        names = {"UV_DEFAULT_INDEX": "PIP_INDEX_URL", "UV_INDEX": "PIP_EXTRA_INDEX_URL"}
        same = {pip: self.variables[uv] for uv, pip in names.items() if uv in self.variables}
        pip = [sys.executable, "-m", "pip", "install", "--no-input", "--no-cache-dir", "--quiet"]
        try:
            _run([*pip, "--only-binary", ":all:", "--target", folder, UV], self.variables | same)
        except BuildError as error:
            raise BuildError(f"Install {UV} for {sys.executable}. pip could not: {error}") from None


def _run(command: list[object], variables: dict[str, str]) -> str:
    done = subprocess.run(
        list(map(str, command)),
        # In another folder uv might pick up the settings of an enclosing project.
        cwd="/",
        env=variables | {"UV_NO_WRAP": "1", "GIT_TERMINAL_PROMPT": "0"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        reason = done.stderr.strip() or f"The installer ended with status {done.returncode}."
        # Cut between words: half a password would not be recognized, and so not be hidden.
        if len(reason) > _MAX_REASON:
            half = _MAX_REASON // 2
            reason = f"{reason[:half].rpartition(' ')[0]} ... {reason[-half:].partition(' ')[2]}"
        raise BuildError(reason)
    return done.stdout.strip()
