"""Tests that were written for an open server pass for a confined user."""

import pytest
from test_columnar_cache import *  # noqa: F403
from test_environment import *  # noqa: F403
from test_own_code import *  # noqa: F403
from test_preload import *  # noqa: F403
from test_session_python import *  # noqa: F403

pytestmark = pytest.mark.extended

# These need ADD FILE, an XSD, an interpreter of their own, or one fork server for two users.
del test_the_next_query_runs_what_was_uploaded_again  # noqa: F821
del test_a_running_query_keeps_the_old_and_then_it_goes  # noqa: F821
del test_a_jvm_reader_finds_its_sessions_latest_upload  # noqa: F821
del test_a_session_s_own_interpreter_wins_in_planning_too  # noqa: F821
del test_sessions_with_one_set_share_a_fork_server_that_outlasts_them  # noqa: F821
