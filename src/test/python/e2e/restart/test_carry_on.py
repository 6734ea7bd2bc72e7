"""Clients carry on through SIGTERM and through kill -9."""

import signal

import pytest

from restart import stories
from restart.servers import Restartable

pytestmark = [pytest.mark.extended, pytest.mark.timeout(240)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Restartable(tmp_path_factory.mktemp("server"), "--master", "local[4]", *stories.ARGS)
    yield running
    running.close()


@pytest.fixture(scope="module", params=[signal.SIGTERM, signal.SIGKILL], ids=["term", "kill"])
def finish(request, server, tmp_path_factory):
    with stories.across_a_restart(server, request.param, stories.ALL, tmp_path_factory) as rest:
        yield rest


@pytest.mark.parametrize("story", stories.ALL)
def test_after_a_restart(finish, story):
    finish(story)
