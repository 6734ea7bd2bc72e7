"""The cases of test_columnar.py, with their tasks on remote executors."""

import pytest
from test_columnar import *  # noqa: F403

pytestmark = pytest.mark.extended
