"""The cases of test_families.py, with the greeting in a secret."""

import pytest
from test_families import *  # noqa: F403
from test_families import HELLO

from confinement.test_secrets import FROM, Person

pytestmark = pytest.mark.extended


@pytest.fixture
def spark(server, connect):
    assert Person(server, "ada").put("greeting", HELLO) == 204
    return connect(options={FROM + "GREETING": "greeting", "spark.sql.shuffle.partitions": "1"})
