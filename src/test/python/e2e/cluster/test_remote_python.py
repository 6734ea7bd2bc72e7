"""The cases of test_families_in_own_python.py, with their tasks on remote executors."""

import pytest
from test_families_in_own_python import *  # noqa: F403

pytestmark = pytest.mark.extended
