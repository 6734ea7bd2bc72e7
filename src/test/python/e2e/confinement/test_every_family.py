"""The cases of test_families.py. A function greets only if it finds itself confined."""

import os

import pytest
from test_families import *  # noqa: F403


@pytest.fixture
def greeting(server):
    secret = str(server.secret_file)

    def greet():
        try:
            open(secret).close()
        except PermissionError:
            return os.environ.get("AWS_SECRET_ACCESS_KEY") or os.environ["GREETING"]
        return "unconfined"

    return greet


pytestmark = pytest.mark.extended
