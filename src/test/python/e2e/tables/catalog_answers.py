"""Sends a command to a server, and reduces the answer to what two servers must agree on."""

import re
from dataclasses import dataclass, field

from pyspark.errors import PySparkException

ROOT = "<root>"
"""Stands for the server's own folder, in commands and in answers."""

HIVE_PROPERTIES = (
    "transient_lastDdlTime|totalSize|rawDataSize|numFiles|numRows|COLUMN_STATS_ACCURATE"
    r"|serialization\.format"
)
IGNORED_LINES = re.compile(
    f"Created Time|Last Access|Owner|Serde Library|InputFormat|OutputFormat|{HIVE_PROPERTIES}"
)
PROPERTY_LINES = ("Table Properties", "Storage Properties", "Partition Parameters")


@dataclass(frozen=True)
class Command:
    sql: str
    save: dict | None = None
    """The arguments of the `saveAsTable` that writes the rows of `sql`."""

    def __str__(self):
        return f"saveAsTable({self.save}) of {self.sql}" if self.save else self.sql


@dataclass(frozen=True)
class Answer:
    lines: list[str]
    """The columns and rows, or the error's condition. Then the folders that changed."""
    error: str | None = field(default=None, compare=False)


class Asker:
    """Asks one server, whose warehouse and external tables lie under `root`."""

    def __init__(self, spark, root):
        self.spark, self.root, self.folders = spark, root, set()

    def ask(self, command):
        try:
            lines, message = self._run(command), None
        except PySparkException as error:
            lines = [f"error {error.getCondition() or type(error).__name__}"]
            message = str(error).partition("JVM stacktrace")[0].strip()
        before, self.folders = self.folders, self._folders_with_data()
        lines += [f"data files are now in {one}" for one in sorted(self.folders - before)]
        lines += [f"data files are gone from {one}" for one in sorted(before - self.folders)]
        return Answer([line.replace(str(self.root), ROOT) for line in lines], message)

    def _run(self, command):
        frame = self.spark.sql(command.sql.replace(ROOT, str(self.root)))
        if command.save:
            frame.write.saveAsTable(**command.save)
        if not command.sql.startswith(("SELECT", "SHOW", "DESCRIBE")) or command.save:
            return []
        table = frame.toArrow()
        rows = list(zip(*(column.to_pylist() for column in table.columns), strict=True))
        if command.sql.startswith("SELECT"):
            rows.sort(key=repr)
        else:
            rows = filter(None, map(_comparable, rows))
        return [f"columns {table.column_names}", *map(repr, rows)]

    def _folders_with_data(self):
        places = (self.root / "data/warehouse", self.root / "external")
        return {str(file.parent) for place in places for file in place.rglob("part-*")}


def _comparable(row):
    """A row of SHOW or DESCRIBE without times, owners and Hive's own notes, or None."""
    label = row[0]
    if IGNORED_LINES.fullmatch(label):
        return None
    if label in ("Statistics", "Partition Statistics"):
        # Hive itself notes the size, and 0 rows for a table that nobody has analyzed.
        counted = re.search(r"[1-9]\d* rows", row[1])
        return counted and (label, counted.group())
    if label in PROPERTY_LINES:
        pairs = row[1][1:-1].split(", ")
        # Hive copies the table's path into a partition, and keeps it through a rename.
        kept = sorted(pair for pair in pairs if not re.match(f"({HIVE_PROPERTIES}|path)=", pair))
        return kept and (label, kept)
    # SHOW CREATE TABLE has the time among the properties.
    return (re.sub(r"(?<='transient_lastDdlTime' = ')\d+", "", label), *row[1:])
