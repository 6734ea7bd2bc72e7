"""The cases of test_snapshots.py, with their tasks on remote executors."""

import pytest
from test_snapshots import *  # noqa: F403

pytestmark = pytest.mark.extended
