"""Fixtures around the image, and the release archive that `./mvnw package` must have built."""

import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import ROOT

from shipping import bases, manual
from shipping import engine as engines
from shipping.account import Account
from shipping.engine import IMAGE, PYTHON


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


@pytest.fixture(scope="session")
def engine(tmp_path_factory):
    return engines.find(tmp_path_factory.mktemp("engine"))


@pytest.fixture(scope="session")
def image(engine):
    """Builds the image with the manual's command."""
    options = [
        f"--build-arg=MIRROR={bases.prepare(engine)}",
        f"--build-arg=PYTHON_VERSION={PYTHON}",
    ]
    build, *arguments = manual.command("docker build")
    engine(build, *engine.build_options, *options, *arguments, cwd=ROOT)
    return IMAGE
