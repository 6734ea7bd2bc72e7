"""The guides run for a confined user, in a folder of that user's home."""

import pytest
from test_guides import *  # noqa: F403
from test_jdbc import *  # noqa: F403

pytestmark = pytest.mark.extended
