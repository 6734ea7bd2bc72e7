"""A user of the soak, who makes random calls on the shared tables and notes how each one ended."""

import itertools
import math
import time
from threading import Event

from pyspark.errors import PySparkException
from restart.stories import in_background

from tables.serial_order import Kind, Operation, Outcome

# A table is renamed within its family, so its name says whether it has partitions.
FAMILIES = (("flat_a", "flat_b"), ("parts_a", "parts_b"))
TABLES = [name for family in FAMILIES for name in family]
BAD_ROW = "the soak's bad row"
CANCELLED = ("OPERATION_CANCELED", "SPARK_JOB_CANCELLED")
RESTARTED = ("SERVER_RESTARTED.OUTCOME_UNKNOWN", "SERVER_RESTARTED.QUERY_ENDED")
REFUSALS = {
    "TABLE_CHANGED": Outcome.CHANGED,
    "TABLE_OR_VIEW_NOT_FOUND": Outcome.NOT_FOUND,
    "TABLE_OR_VIEW_ALREADY_EXISTS": Outcome.EXISTS,
}

ON_A_TABLE = {
    Kind.READ: 9,
    Kind.APPEND: 5,
    Kind.APPEND_OR_CREATE: 2,
    Kind.OVERWRITE: 2,
    Kind.OVERWRITE_OR_CREATE: 2,
    Kind.OVERWRITE_PARTITIONS: 4,
    Kind.TRUNCATE: 1,
    Kind.DROP: 2,
    Kind.RENAME: 3,
}
ON_A_FREE_NAME = {Kind.CREATE: 3, Kind.APPEND_OR_CREATE: 1, Kind.OVERWRITE_OR_CREATE: 1}
WITHOUT_NEW_ROWS = (Kind.READ, Kind.TRUNCATE, Kind.DROP, Kind.RENAME)


class History:
    """What the users share."""

    def __init__(self):
        self.began = time.monotonic()
        self.operations, self.surprises = [], []
        self.first_ids = itertools.count(10, 10)
        self.probable_tables = set()
        self.killed_at = math.inf

    def now(self):
        return time.monotonic() - self.began

    def add(self, operation):
        self.operations.append(operation)
        if operation.outcome is Outcome.DONE and operation.kind is not Kind.READ:
            if operation.kind in (Kind.DROP, Kind.RENAME):
                self.probable_tables.discard(operation.table)
            if operation.kind is not Kind.DROP:
                self.probable_tables.add(operation.new_name or operation.table)


class User:
    def __init__(self, name, spark, random, history, dynamic):
        """A `dynamic` user's INSERT OVERWRITE replaces only the partitions that it writes."""
        self.name, self.spark, self.random, self.history = name, spark, random, history
        self.dynamic = dynamic
        self.frames = {table: spark.table(table) for table in TABLES}
        self.usual_seconds = 1

        def fail_on_the_last(number):
            if number % 10 == 3:
                raise ValueError(BAD_ROW)
            return number

        spark.udf.register("fail_on_the_last", fail_on_the_last, "long")
        spark.conf.set("spark.sql.sources.partitionOverwriteMode", ("static", "dynamic")[dynamic])

    def step(self):
        if self.random.random() < 0.08:
            self.list_tables()
        operation = self._choose()
        failing = operation.kind not in WITHOUT_NEW_ROWS and self.random.random() < 0.12
        cancel_after = self.random.uniform(0, self.usual_seconds)
        self.perform(operation, failing, cancel_after if self.random.random() < 0.12 else None)

    def list_tables(self):
        try:
            listed = {row.tableName for row in self.spark.sql("SHOW TABLES").collect()}
        except PySparkException as error:
            if error.getCondition() not in RESTARTED:
                raise
            return None
        if listed - {*TABLES}:
            self.history.surprises.append(f"SHOW TABLES gave {self.name} {sorted(listed)}")
        return listed

    def perform(self, operation, failing=False, cancel_after=None):
        way, call = self._prepare(operation, failing)
        tag, ended = f"{self.name}-{next(self.history.first_ids)}", Event()

        def cancel():
            if cancel_after is None or ended.wait(cancel_after):
                return False
            try:
                self.spark.interruptTag(tag)
            except PySparkException as error:
                if error.getCondition() not in RESTARTED:
                    raise
            return True

        self.spark.addTag(tag)
        cancelling, error = in_background(cancel), None
        operation.start = self.history.now()
        try:
            call()
        except PySparkException as caught:
            error = caught
        operation.end = self.history.now()
        ended.set()
        self.spark.removeTag(tag)
        cancelled = cancelling.result(150)

        notes = [self.name, way, failing and "a failing UDF", cancelled and "cancelled"]
        notes.append(error and (error.getCondition() or type(error).__name__))
        operation.note = ", ".join(filter(None, notes))
        self._judge(operation, error, failing, cancelled)
        self.history.add(operation)
        return operation

    def _judge(self, operation, error, failing, cancelled):
        """Sets the outcome, and notes an end that nothing here can have caused."""
        condition = (error and error.getCondition()) or ""
        uncertain = Outcome.FAILED if failing else Outcome.UNKNOWN
        if error is None:
            if failing:
                self.history.surprises.append(f"Acknowledged although its UDF failed: {operation}")
            self.usual_seconds = min(2, operation.end - operation.start)
        elif failing and BAD_ROW in str(error):
            operation.outcome = Outcome.FAILED
        elif cancelled and condition in CANCELLED:
            # The server may answer before the work has stopped. The round's end bounds it.
            operation.outcome, operation.end = uncertain, math.inf
        elif condition in RESTARTED and operation.end > self.history.killed_at:
            operation.outcome = uncertain
        elif condition.partition(".")[0] in REFUSALS:
            operation.outcome = REFUSALS[condition.partition(".")[0]]
        elif condition.startswith("FAILED_READ_FILE.") and operation.kind is Kind.READ:
            operation.outcome = Outcome.FILE_GONE
        else:
            operation.outcome = Outcome.FAILED
            self.history.surprises.append(f"An unexpected error: {operation}\n{str(error)[:3000]}")

    def _choose(self):
        family = self.random.choice(FAMILIES)
        table, other = self.random.sample(family, 2)
        known = self.history.probable_tables
        if table not in known and other in known and self.random.random() < 0.7:
            table, other = other, table
        weights = ON_A_TABLE if (table in known) == (self.random.random() < 0.9) else ON_A_FREE_NAME
        (kind,) = self.random.choices(list(weights), list(weights.values()))
        if not table.startswith("parts") and kind is Kind.OVERWRITE_PARTITIONS:
            kind = Kind.OVERWRITE
        elif table.startswith("parts") and kind is Kind.OVERWRITE and self.dynamic:
            kind = Kind.OVERWRITE_PARTITIONS
        operation = Operation(kind, table, 0, 0, new_name=other if kind is Kind.RENAME else None)
        if kind is Kind.READ and self.random.random() < 0.2:
            operation.partition = self.random.randrange(3)
        return operation

    def _prepare(self, operation, failing):
        """One of the ways to do it: its name, and the call."""
        if operation.kind is Kind.READ:
            ways = self._reads(operation)
        elif operation.kind in WITHOUT_NEW_ROWS:
            statement = {
                Kind.TRUNCATE: f"TRUNCATE TABLE {operation.table}",
                Kind.DROP: f"DROP TABLE {operation.table}",
                Kind.RENAME: f"ALTER TABLE {operation.table} RENAME TO {operation.new_name}",
            }[operation.kind]
            ways = {"SQL": lambda: self.spark.sql(statement)}
        else:
            ways = self._writes(operation, failing)
        return self.random.choice(list(ways.items()))

    def _reads(self, operation):
        def keep(frame):
            if operation.partition is not None:
                frame = frame.where(f"p = {operation.partition}")
            operation.rows = tuple(sorted((row.id, row.p) for row in frame.collect()))

        return {
            "a new DataFrame": lambda: keep(self.spark.table(operation.table)),
            "a reused DataFrame": lambda: keep(self.frames[operation.table]),
            "SQL": lambda: keep(self.spark.sql(f"SELECT * FROM {operation.table}")),
        }

    def _writes(self, operation, failing):
        """Two tasks write four new rows, each into two of three partitions or into a static one."""
        spark, kind, table = self.spark, operation.kind, operation.table
        first, shift = next(self.history.first_ids), self.random.randrange(3)
        static = kind is Kind.OVERWRITE_PARTITIONS and (
            not self.dynamic or self.random.random() < 0.2
        )
        spread = 1 if static else 2
        operation.rows = tuple((n, (n % spread + shift) % 3) for n in range(first, first + 4))
        columns = [
            "fail_on_the_last(id) AS id" if failing else "id",
            f"int((id % {spread} + {shift}) % 3) AS p",
        ]
        keys = ["p"] if table.startswith("parts") else []
        write = spark.range(first, first + 4, 1, 2).selectExpr(*columns).write

        def sql(head, columns=columns):
            source = f"range({first}, {first + 4}, 1, 2)"
            return lambda: spark.sql(f"{head} SELECT {', '.join(columns)} FROM {source}")

        def save(mode):
            return lambda: write.saveAsTable(table, "parquet", mode, keys)

        if static:
            head = f"INSERT OVERWRITE {table} PARTITION (p = {shift})"
            return {"SQL with a static partition": sql(head, columns[:1])}
        if kind is Kind.CREATE:
            head = f"CREATE TABLE {table} USING parquet {'PARTITIONED BY (p)' if keys else ''} AS"
            return {"SQL": sql(head), "saveAsTable": save("error")}
        if kind in (Kind.APPEND_OR_CREATE, Kind.OVERWRITE_OR_CREATE):
            return {"saveAsTable": save("append" if kind is Kind.APPEND_OR_CREATE else "overwrite")}
        overwrite = kind is not Kind.APPEND
        return {
            "SQL": sql(f"INSERT {'OVERWRITE' if overwrite else 'INTO'} {table}"),
            "insertInto": lambda: write.insertInto(table, overwrite),
        }
