"""Four users change and read the same tables, among failing UDFs, cancels and kills.

After each round every table is read, and one serial order must explain all that the users saw.
KILLS sets the long form's number of kills, and SOAK_SEED the users' steps. Their timing varies, so
a failure shows the whole round, and history.txt in the test's folder has every round.
"""

import contextlib
import math
import os
import random
import signal
from collections import Counter
from threading import Event

import pytest
from harness import eventually
from restart.servers import Restartable
from restart.stories import in_background

from tables.client_logs import silence_client_errors
from tables.serial_order import Kind, Operation, Outcome, problem
from tables.soak_files import freeze_at_record, records, strays
from tables.soak_users import FAMILIES, TABLES, History, User

KILLS = int(os.environ.get("KILLS", "30"))
SEED = int(os.environ.get("SOAK_SEED", "13"))
STEPS = 5
"""Of each user in a round. A round with a kill goes on until the kill, for up to MOST_STEPS."""
MOST_STEPS = 20
ANY_MOMENT = "any moment"
MOMENTS = (".undo", ".redo", ".undo", ".staged", ANY_MOMENT)


class Soak:
    def __init__(self, server):
        self.server, self.history, self.random = server, History(), random.Random(SEED)
        self.users = [
            User(
                name,
                server.connect(name, eager=True),
                random.Random(f"{SEED} {name}"),
                self.history,
                dynamic=name in ("cleo", "dan"),
            )
            for name in ("ada", "bob", "cleo", "dan")
        ]
        self.state, self.rounds = {}, 0
        self.outcomes, self.left_by_kills = Counter(), Counter()
        for user, family in zip(self.users, FAMILIES, strict=False):
            user.perform(Operation(Kind.CREATE, family[0], 0, 0))

    def play(self, kill_at=None):
        """One round. `kill_at` is the suffix of a commit's record, or ANY_MOMENT."""
        self.rounds += 1
        self.title = f"Round {self.rounds} of SOAK_SEED={SEED}"
        self.history.killed_at = math.inf
        killed = Event()

        def work(user):
            for _ in range(MOST_STEPS if kill_at else STEPS):
                if not killed.is_set():
                    user.step()

        working = [in_background(lambda user=user: work(user)) for user in self.users]
        if kill_at:
            self._wait_for(kill_at, lambda: all(one.done() for one in working))
            killed.set()
            self._kill_and_start()
        self._settle(lambda: [one for one in working if not one.done()], "Users hang", 120)
        for one in working:
            one.result()
        self._check()

    def _wait_for(self, moment, finished):
        enough = len(self.history.operations) + self.random.randint(1, 8)
        deadline = self.history.now() + 120

        def give_up():
            return finished() or self.history.now() > deadline

        eventually(lambda: len(self.history.operations) >= enough or give_up(), 130)
        if moment != ANY_MOMENT:
            freeze_at_record(self.server, moment, self.random, give_up)

    def _kill_and_start(self):
        self.history.killed_at = self.history.now()
        self.server.end(signal.SIGKILL)
        left = records(self.server)
        self.left_by_kills.update({os.path.splitext(name)[1] for name in left})
        self.title += f", with a kill at {self.history.killed_at:.3f} that left the records {left}"
        for name in left:
            content = (self.server.data_dir / "commits" / name).read_text(errors="replace")
            self.title += f"\n  {name}: {content[:2000]!r}"
        self.server.start()

    def _check(self):
        self._settle(self._running_queries, "Queries still run", 30)
        operations = self.history.operations
        for one in operations:
            one.end = min(one.end, self.history.now())
        self.outcomes.update((one.kind, one.outcome) for one in operations)
        readers = zip(self.random.sample(self.users, len(TABLES)), TABLES, strict=True)
        reading = [
            in_background(lambda u=user, t=table: u.perform(Operation(Kind.READ, t, 0, 0)))
            for user, table in readers
        ]
        reads = [one.result(60) for one in reading]
        after = {one.table: one.rows for one in reads if one.outcome is Outcome.DONE}
        listed = self.users[0].list_tables()

        with (self.server.folder / "history.txt").open("a") as file:
            print(self.title, *sorted(operations, key=lambda one: one.start), sep="\n", file=file)
        problems = [
            problem(
                {name: rows for name, rows in self.state.items() if name in family},
                [one for one in operations if one.table in family],
            )
            for family in FAMILIES
        ]
        if listed != {*after}:
            problems.append(f"SHOW TABLES lists {listed}, but {sorted(after)} can be read")
        if problems := [*self.history.surprises, *filter(None, problems)]:
            self._fail(*problems)

        files = {name: self.users[0].spark.table(name).inputFiles() for name in after}
        self._settle(lambda: strays(self.server, files), f"Strays beside {sorted(after)}", 10)
        self.state, self.history.probable_tables = after, {*after}
        operations.clear()

    def _running_queries(self):
        return self.server.admin("GET", "/queries", state="running").json().get("queries")

    def _settle(self, remaining, complaint, seconds):
        with contextlib.suppress(AssertionError):
            eventually(lambda: not remaining(), seconds)
        if left := remaining():
            ended = "\n".join(map(str, self.history.operations))
            self._fail("\n  ".join([f"{complaint}:", *map(str, left)]), f"What has ended:\n{ended}")

    def _fail(self, *problems):
        where = f"The data, the logs and history.txt are in {self.server.folder}"
        pytest.fail("\n\n".join([self.title, *problems, where]), pytrace=False)

    def count(self, outcome):
        return Counter({kind: self.outcomes[kind, outcome] for kind in Kind})

    def summary(self):
        lines = [f"{self.rounds} rounds. Kills left these records: {dict(self.left_by_kills)}"]
        for outcome in Outcome:
            counts = {kind.value: count for kind, count in self.count(outcome).items() if count}
            lines.append(f"{outcome.value}: {counts}")
        return "\n".join(lines)


@pytest.fixture
def soak(tmp_path, request, monkeypatch):
    silence_client_errors(monkeypatch)
    server = Restartable(tmp_path, "--master=local[4]", "--conf=spark.sql.shuffle.partitions=1")
    request.addfinalizer(server.close)
    made = Soak(server)
    yield made
    print(made.summary())


@pytest.mark.timeout(300)
def test_tables_keep_their_rows_through_a_kill_in_a_commit(soak):
    soak.play()
    soak.play(kill_at=".undo")
    soak.play()

    assert soak.left_by_kills[".undo"], "The kill met no commit"
    assert soak.count(Outcome.DONE).total() > 4 * STEPS, soak.summary()


@pytest.mark.extended
@pytest.mark.timeout(180 + 90 * KILLS)
def test_tables_keep_their_rows_through_many_kills(soak):
    for number in range(KILLS):
        soak.play()
        soak.play(kill_at=MOMENTS[number % len(MOMENTS)])

    assert soak.left_by_kills[".undo"] and soak.left_by_kills[".redo"], soak.summary()
    assert all(soak.count(Outcome.DONE).values()), f"Some never succeeded:\n{soak.summary()}"
    assert soak.count(Outcome.FAILED).total() and soak.count(Outcome.UNKNOWN).total()
