"""The same in workers that are not forked."""

import keyword

import pytest
from probes import PREFIX

from confinement.test_every_family import *  # noqa: F403


@pytest.fixture
def spark(connect):
    session = connect(options={PREFIX + "GREETING": "hello", "spark.sql.shuffle.partitions": "1"})
    # An upload that stands for a module of the fork server's rules a fork out.
    session.addArtifacts(keyword.__file__, pyfile=True)
    return session
