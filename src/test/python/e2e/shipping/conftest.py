"""Fixtures around the release archive, which `./mvnw package` must have built."""

import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import ROOT

from shipping.account import Account
from shipping.image import Image


@pytest.fixture(scope="package")
def account():
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory(prefix="hearth-") as folder:
        Path(folder).chmod(0o755)
        yield Account(Path(folder))


@pytest.fixture(scope="package")
def release(account):
    """The archive, unpacked into a read-only folder with a space in its path."""
    (archive,) = (ROOT / "target").glob("hearth-*.tar.gz")
    folder = account.folder / "read only"
    folder.mkdir()
    subprocess.run(["tar", "-xf", archive, "-C", folder], check=True)
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    return next(folder.iterdir())


@pytest.fixture(scope="package")
def python_environment(account, release):
    """Where the archive keeps its Python environment."""
    return account.home / ".cache/hearth" / release.name.replace("hearth-", "python-")


@pytest.fixture(scope="package")
def image(account, release, python_environment):
    # As the Dockerfile does it. It costs nothing if the archive's own test ran first.
    script, requirements = release / "bin/python-environment", release / "requirements.txt"
    account.run(script, python_environment, requirements)
    return Image(account, release, python_environment)
