"""Picks the names, partitions and rows of random commands, mostly among those that exist."""

import itertools
from dataclasses import dataclass, field

from tables.catalog_answers import ROOT, Command

LAYOUTS = ((), ("City",), ("city",), ("Year", "City"), ("year", "city"))
FORMATS = ("parquet", "parquet", "orc", "json", "csv")
YEARS = ("2020", "2021", "-1")
CITIES = ("'Oslo'", "'oslo'", "'New York'", "'St. Ives'", "'a/b'", "'5%'", "'%41'", "'k=v:w'")
CITIES += ("'Zürich'", "'東京'", "NULL")


@dataclass
class Table:
    keys: tuple[str, ...] = ()
    format: str = "parquet"
    location: str | None = None
    moved: bool = False
    added_columns: int = 0
    partitions: list[dict] = field(default_factory=list)
    """Those that it has had at some time."""


class Choices:
    """Has names of its own, by `number`. `send` takes a Command, and says if it succeeded."""

    def __init__(self, number, random, send):
        self.number, self.random, self.send = number, random, send
        self.databases = ["default", f"shop_{number}", f"Lab_{number}"]
        self.live_databases = ["default"]
        self.tables, self.views, self.left_behind = {}, [], []
        self.ids = itertools.count(1)

    def sql(self, text, save=None):
        return self.send(Command(" ".join(text.split()), save))

    def one(self, *choices):
        return self.random.choice(choices)

    def maybe(self, text, chance=0.5):
        return text if self.random.random() < chance else ""

    def any_name(self, stems=("orders", "Visits", "stock"), database=None):
        database = database or self.one(*self.live_databases * 8, *self.databases)
        return f"{database}.{self.one(*stems)}_{self.number}"

    def table(self, partitioned=False):
        """Mostly one that exists."""
        fitting = [name for name, one in self.tables.items() if one.keys or not partitioned]
        name = self.one(*fitting) if fitting and self.random.random() < 0.94 else self.any_name()
        return name, self.tables.get(name, Table(("City",)))

    def place(self):
        return f"{ROOT}/external/{self.one('at', 'At a')}-{self.number}-{next(self.ids)}"

    def new_partition(self, table):
        keys = table.keys or ("City",)
        return {key: self.one(*(YEARS if key.lower() == "year" else CITIES)) for key in keys}

    def partition(self, table, partial=False):
        known = table.partitions[-4:] if self.random.random() < 0.85 else []
        values = self.one(*known) if known else self.new_partition(table)
        if partial and self.random.random() < 0.6:
            return dict([self.one(*values.items())])
        return values

    def spec(self, values, dynamic=()):
        pairs = [f"{self.one(key, key, key.upper())} = {value}" for key, value in values.items()]
        pairs += dynamic
        return f"PARTITION ({', '.join(pairs)})"

    def rows(self, table, static=None):
        """A query for three new rows, without the columns that `static` gives."""
        static, rows = static or {}, []
        added = [f"Extra{number}" for number in range(table.added_columns)]
        keys = [key for key in table.keys if key not in static]
        for number in itertools.islice(self.ids, 3):
            values = {**self.one(self.partition, self.new_partition)(table), **static}
            table.partitions.append(values)
            cells = [f"{number}", f"'note {number}'", *["7"] * len(added)]
            cells += [values[key].replace("NULL", "string(NULL)") for key in keys]
            rows.append(f"({', '.join(cells)})")
        columns = ", ".join(["Id", "note", *added, *keys])
        return f"SELECT /*+ COALESCE(1) */ * FROM VALUES {', '.join(rows)} AS t({columns})"

    def look(self, name, table):
        if self.sql(f"SELECT * FROM {name}") and table.keys:
            self.sql(f"SHOW PARTITIONS {name}")
