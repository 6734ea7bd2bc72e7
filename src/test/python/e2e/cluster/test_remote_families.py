"""The cases of test_families.py, with their tasks on remote executors."""

import pytest
from test_families import *  # noqa: F403

pytestmark = pytest.mark.extended
