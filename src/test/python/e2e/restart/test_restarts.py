"""Clients carry on through SIGTERM and then kill -9. All stories share these two restarts."""

import contextlib
import os
import signal

import pytest
from package_index import PackageIndex

from restart import holdings, random_sessions, stories, two_restarts
from restart.servers import Restartable

pytestmark = [pytest.mark.extended, pytest.mark.timeout(600)]

SEEDS = range(int(os.environ.get("RANDOM_SESSIONS", 3)))
STORIES = {
    "both": two_restarts.ALL,
    "term": stories.THROUGH_SIGTERM,
    "kill": [*holdings.ALL, *map(random_sessions.story, SEEDS), *stories.ALL],
}
CASES = [(restart, story) for restart, some in STORIES.items() for story in some]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with PackageIndex() as index:
        running = Restartable(
            tmp_path_factory.mktemp("server"),
            *("--master", "local[4]", "--conf", "spark.sql.shuffle.partitions=2", *stories.ARGS),
            env={"HEARTH_PACKAGES_INDEXES": index.url},
        )
        running.index = index
        yield running
        running.close()


@pytest.fixture(scope="module")
def begun(request, server, tmp_path_factory):
    """The selected stories, each taken through its restarts."""
    selected = [
        (item.callspec.params["restart"], item.callspec.params["story"])
        for item in request.session.items
        if item.module is request.module
    ]
    running = {
        case: stories.Running(case[1], server, tmp_path_factory.mktemp("story"))
        for case in CASES
        if case in selected
    }
    both, term, kill = (
        [story for case, story in running.items() if case[0] == restart] for restart in STORIES
    )
    with contextlib.ExitStack() as stack:
        for story in running.values():
            stack.callback(story.close)
        if both or term:
            stories.restart_under(both + term, server, signal.SIGTERM)
            for story in term:
                story.advance()
        if both or kill:
            stories.restart_under(both + kill, server, signal.SIGKILL)
        yield running


@pytest.mark.parametrize(("restart", "story"), CASES)
def test_the_story_goes_on(begun, restart, story):
    begun[restart, story].finish()
