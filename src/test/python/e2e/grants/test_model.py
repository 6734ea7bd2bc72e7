"""Random grants, revokes, renames, drops and kills agree with a small model, action by action."""

import os
import random
from dataclasses import dataclass, field

import pytest
from confinement.site import Site
from pyspark.errors import PySparkException

from grants.team import User

pytestmark = [pytest.mark.extended, pytest.mark.timeout(900)]

USERS = ["ada", "bob", "team", "root"]  # The user team is not in the group team.
DATABASES, TABLES = ["d1", "d2"], ["t1", "t2"]
DONE, REFUSED, FAILS = "done", "refused", "fails"


@dataclass
class Held:
    owner: str
    grants: set = field(default_factory=set)


class Model:
    """A principal is a user's name, or a group's after a #."""

    def __init__(self):
        self.held, self.team = {}, set()

    def chain(self, name):
        return [self.held[one] for one in {name, name.split(".")[0]}]

    def counts(self, user, principal):
        return principal in (user, "#users") or (principal == "#team" and user in self.team)

    def manages(self, user, name):
        return user == "root" or any(self.counts(user, one.owner) for one in self.chain(name))

    def may(self, user, privilege, name):
        granted = [grant for one in self.chain(name) for grant in one.grants]
        return self.manages(user, name) or any(
            self.counts(user, to) for to, what in granted if what == privilege
        )

    def step(self, dice, user):
        """A statement, its outcome, and what it changes if it is done."""
        db = dice.choice(DATABASES)
        table, other = (f"{db}.{one}" for one in dice.sample(TABLES, 2))
        if db not in self.held:
            return f"CREATE DATABASE {db}", DONE, lambda: self.held.update({db: Held(user)})
        kind, name = dice.choice([("DATABASE", db), ("TABLE", table), ("TABLE", table)])
        if name not in self.held:
            sql = f"CREATE TABLE {table} {dice.choice(['(a INT)', 'AS SELECT 1 AS a'])}"
            outcome = DONE if self.may(user, "CREATE", db) else REFUSED
            return sql, outcome, lambda: self.held.update({table: Held(user)})

        held, principal = self.held[name], dice.choice(["ada", "bob", "#team", "#users"])
        privilege = dice.choice(["SELECT", "MODIFY"] + ["CREATE"] * (name == db))
        managed, to = DONE if self.manages(user, name) else REFUSED, principal.lstrip("#")
        action = dice.choices(
            ["grant", "revoke", "owner", "group", "drop", "rename", "write"], [6, 4, 1, 2, 1, 2, 2]
        )[0]
        if action == "grant":
            sql = f"GRANT {privilege} ON {kind} {name} TO {to}"
            return sql, managed, lambda: held.grants.add((principal, privilege))
        if action == "revoke":
            principal, privilege = dice.choice(sorted(held.grants) or [(principal, privilege)])
            sql = f"REVOKE {privilege} ON {kind} {name} FROM {principal.lstrip('#')}"
            return sql, managed, lambda: held.grants.discard((principal, privilege))
        if action == "owner":
            sql = f"ALTER {kind} {name} OWNER TO {to}"
            return sql, managed, lambda: setattr(held, "owner", principal)
        if action == "drop":
            sql = f"DROP {kind} {name}" + " CASCADE" * (name == db)
            gone = [one for one in self.held if name in (one, one.split(".")[0])]
            return sql, managed, lambda: [self.held.pop(one) for one in gone]
        if action == "group" or name == db:
            member = dice.choice(["ada", "bob"])
            sql = f"ALTER GROUP team {'DROP' if member in self.team else 'ADD'} USER {member}"
            outcome = DONE if user == "root" else REFUSED
            return sql, outcome, lambda: self.team.symmetric_difference_update({member})
        if action == "rename":
            outcome = FAILS if managed == DONE and other in self.held else managed
            sql = f"ALTER TABLE {table} RENAME TO {other}"
            return sql, outcome, lambda: self.held.update({other: self.held.pop(table)})
        outcome = DONE if self.may(user, "MODIFY", table) else REFUSED
        return f"INSERT OVERWRITE {table} VALUES (2)", outcome, lambda: None


def outcome_of(user, sql):
    try:
        user(sql)
    except PySparkException as error:
        return REFUSED if error.getCondition() == "INSUFFICIENT_PERMISSIONS" else FAILS
    return DONE


def test_the_server_agrees_with_the_model(tmp_path):
    seed = int(os.environ.get("SEED", "1"))
    dice, model, server, outcomes = random.Random(seed), Model(), Site(tmp_path), []
    try:
        users = {name: User(server, name, "user" + ",admin" * (name == "root")) for name in USERS}
        users["root"]("CREATE GROUP team")
        for step in range(1, 151):
            name = dice.choice(USERS)
            sql, expected, change = model.step(dice, name)
            assert outcome_of(users[name], sql) == expected, (seed, step, name, sql)
            outcomes.append(expected)
            if expected == DONE:
                change()
            if step % 50 == 0:
                server.restart()
            for reader in USERS if step % 50 == 0 else [dice.choice(USERS)]:
                tables = [one for one in model.held if "." in one]
                reads = {one for one in tables if model.may(reader, "SELECT", one)}
                seen = reads | {one for one in tables if model.may(reader, "MODIFY", one)}
                listed = users[reader]("SELECT database || '.' || name FROM hearth.system.tables")
                assert {row[0] for row in listed} == seen, (seed, step, reader)
                for table in tables:
                    got = outcome_of(users[reader], f"FROM {table} LIMIT 0")
                    assert got == (DONE if table in reads else REFUSED), (seed, step, reader, table)
        assert min(outcomes.count(DONE), outcomes.count(REFUSED)) > 25
    finally:
        server.close()
