"""The cases of test_columnar.py, with their tasks on remote executors."""

import pytest
from test_columnar import *  # noqa: F403

pytestmark = pytest.mark.extended

# These settings take the same path on any executor.
del test_under_other_arrow_settings  # noqa: F821
