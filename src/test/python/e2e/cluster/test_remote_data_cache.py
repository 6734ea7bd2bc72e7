"""The cases of test_data_cache.py, with their tasks on remote executors."""

import pytest
from test_data_cache import *  # noqa: F403

pytestmark = pytest.mark.extended
