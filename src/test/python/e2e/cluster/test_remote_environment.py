"""The cases of test_environment.py, with their tasks on remote executors."""

import pytest
from test_environment import *  # noqa: F403

pytestmark = pytest.mark.extended
