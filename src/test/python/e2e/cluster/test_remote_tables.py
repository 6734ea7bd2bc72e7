"""Tables, their owners and their audit lines, with the tasks on remote executors."""

import pytest
from tables.test_left_folders import *  # noqa: F403
from tables.test_users import *  # noqa: F403

pytestmark = pytest.mark.extended
