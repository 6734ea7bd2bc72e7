"""What a remote executor's workers print, and what its tasks wait for, reaches the server.

The history reaches the executor too.
"""

import pytest
from test_history import (  # noqa: F401
    test_a_query_keeps_the_last_lines_that_its_own_functions_printed,
    test_sql_gives_the_rows_of_the_admin_api,
)
from test_live_output import (  # noqa: F401
    test_a_flood_keeps_its_end_and_counts_the_rest,
    test_a_query_says_that_it_waits_for_a_worker,
    test_an_error_ends_with_its_workers_last_lines,
    test_both_descriptors_show_while_the_function_runs_and_only_in_its_session,
    test_values_are_masked_however_they_are_broken_up,
)

pytestmark = pytest.mark.extended
