"""What sessions hold outlasts kill -9. All cases share one restart."""

import os
import signal

import pytest
from package_index import PackageIndex

from restart import holdings, random_sessions, stories
from restart.servers import Restartable

pytestmark = [pytest.mark.extended, pytest.mark.timeout(300)]

SEEDS = range(int(os.environ.get("RANDOM_SESSIONS", 6)))
STORIES = [*holdings.ALL, *map(random_sessions.story, SEEDS)]


def failing_alone(story):
    """A failure before the restart is raised after it, in the story's own test."""

    def run(server, folder):
        steps = story(server, folder)
        try:
            while_down = next(steps)
        except Exception:
            yield
            raise
        yield while_down
        next(steps, None)

    return run


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with PackageIndex() as index:
        running = Restartable(
            tmp_path_factory.mktemp("server"),
            *("--conf", "spark.sql.shuffle.partitions=2"),
            env={"HEARTH_PACKAGES_INDEXES": index.url},
        )
        running.index = index
        yield running
        running.close()


@pytest.fixture(scope="module")
def finish(request, server, tmp_path_factory):
    chosen = [
        item.callspec.params["story"]
        for item in request.session.items
        if item.module is request.module
    ]
    wrapped = {story: failing_alone(story) for story in chosen}
    with stories.across_a_restart(
        server, signal.SIGKILL, wrapped.values(), tmp_path_factory
    ) as rest:
        yield lambda story: rest(wrapped[story])


@pytest.mark.parametrize("story", STORIES)
def test_after_a_restart(finish, story):
    finish(story)
