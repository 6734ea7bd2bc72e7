"""Every kind of Python function runs with the session's packages and uploads, on a cluster."""

import os
import sys

import pytest
from file_probes import write_zip
from package_index import wheel
from probes import PREFIX
from test_families import *  # noqa: F403

pytestmark = pytest.mark.extended


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return wheel(tmp_path_factory.mktemp("wheel"), "greeter", "1.0")


@pytest.fixture
def spark(connect, package, tmp_path):
    session = connect(options={PREFIX + "GREETING": "hello", "spark.sql.shuffle.partitions": "1"})
    session.addArtifacts(str(package), file=True)
    session.addArtifacts(write_zip(tmp_path, "lib.zip", {"mine.py": ""}), pyfile=True)
    session.conf.set("spark.hearth.python.packages", os.path.basename(package))
    return session


@pytest.fixture
def greeting():
    def greet():
        import greeter
        import mine

        assert greeter.__file__.startswith(sys.prefix) and "lib.zip" in mine.__file__
        return os.environ["GREETING"]

    return greet
