"""The tests of tables pass for a confined user. Their users share folders, so all are ada here."""

import pytest
from tables.conftest import *  # noqa: F403
from tables.test_commits import *  # noqa: F403
from tables.test_formats import *  # noqa: F403
from tables.test_fresh_reads import *  # noqa: F403
from tables.test_pipelines import test_a_failed_refresh_keeps_rows_and_columns  # noqa: F401

pytestmark = pytest.mark.extended

# One needs two users, and the other the embedded database.
del test_an_overwrite_keeps_the_owner_and_the_folder_stays_sparks  # noqa: F821
del test_replace_where_on_jdbc_is_refused  # noqa: F821


@pytest.fixture
def connect(connect):
    return lambda user=None, options=None: connect("ada", options)
