"""Uploads, preloading and another version of Python, with their tasks on remote executors."""

import pytest
from test_own_code import (  # noqa: F401
    test_a_jvm_reader_finds_its_sessions_latest_upload,
    test_a_running_query_keeps_the_old_and_then_it_goes,
    test_the_next_query_runs_what_was_uploaded_again,
)
from test_preload import test_the_import_precedes_the_fork_and_follows_each_change  # noqa: F401
from test_readme import (  # noqa: F401
    test_another_python_runs_it_beside_another_version_of_the_package,
)

pytestmark = pytest.mark.extended
