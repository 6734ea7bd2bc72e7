"""Makes up commands on databases, tables, views and partitions.

They avoid what Hearth is meant to do better: a write that fails in its tasks, two tables in one
folder, moving a database, and renaming a managed table that was moved.
"""

from tables.catalog_choices import CITIES, FORMATS, LAYOUTS, Choices, Table


class Episode(Choices):
    """A run of commands. It learns from their success what exists."""

    def play(self):
        """Takes each step as often as STEPS says, in a random order."""
        self.create_database()
        for step in self.random.sample(list(STEPS), sum(STEPS.values()), counts=STEPS.values()):
            if len(self.tables) < 3:
                self.create_table()
            step(self)
        self.sql(f"SHOW DATABASES LIKE '*_{self.number}'")
        for database in self.live_databases:
            self.sql(f"SHOW TABLES IN {database} LIKE '*_{self.number}'")
        for name in [*self.tables, *self.views]:
            self.sql(f"SELECT * FROM {name}")
            self.sql(f"DESCRIBE EXTENDED {name}")

    def create_database(self):
        name = self.one(*self.databases[1:])
        clauses = self.maybe("COMMENT 'für alle' ") + self.maybe(f"LOCATION '{self.place()}'", 0.3)
        made = self.sql(f"CREATE DATABASE {self.maybe('IF NOT EXISTS')} {name} {clauses}")
        if made and name not in self.live_databases:
            self.live_databases.append(name)

    def alter_database(self):
        name = self.one(*self.live_databases[1:] * 4, *self.databases[1:])
        self.sql(f"ALTER DATABASE {name} SET DBPROPERTIES ('Team' = '{next(self.ids)}')")
        self.sql(f"DESCRIBE DATABASE EXTENDED {name}")

    def drop_database(self):
        name = self.one(*self.live_databases[1:] * 4, *self.databases[1:])
        if self.sql(f"DROP DATABASE {self.maybe('IF EXISTS')} {name} {self.maybe('CASCADE', 0.7)}"):
            self.live_databases = [one for one in self.live_databases if one != name]
            self.tables = {k: v for k, v in self.tables.items() if not k.startswith(name)}
            self.views = [one for one in self.views if not one.startswith(name)]
            self.create_database()

    def create_table(self):
        name = self.any_name()
        location = self.maybe(self.place(), 0.3) or None
        table = Table(self.one(*LAYOUTS), self.one(*FORMATS), location)
        clauses = f"USING {table.format}" + self.maybe(" COMMENT 'A table'", 0.3)
        clauses += f" PARTITIONED BY ({', '.join(table.keys)})" if table.keys else ""
        clauses += f" LOCATION '{location}'" if location else ""
        clauses += self.maybe(" TBLPROPERTIES ('Team' = 'a b')", 0.3)
        typed = [f"{key} {'INT' if key.lower() == 'year' else 'STRING'}" for key in table.keys]
        columns = ", ".join(["Id INT COMMENT 'The key'", "note STRING", *typed])
        empty = self.random.random() < 0.3
        body = f"({columns}) {clauses}" if empty else f"{clauses} AS {self.rows(table)}"
        if self.sql(f"CREATE TABLE {self.maybe('IF NOT EXISTS', 0.3)} {name} {body}"):
            self.tables.setdefault(name, table)

    def adopt_folder(self):
        """Makes a table of the files that a dropped external table has left."""
        name = f"default.found{next(self.ids)}_{self.number}"
        if not self.left_behind:
            return self.drop_table()
        table = self.left_behind.pop()
        if self.sql(f"CREATE TABLE {name} USING {table.format} LOCATION '{table.location}'"):
            self.sql(f"MSCK REPAIR TABLE {name}")
            self.look(name, table)
            self.sql(f"DROP TABLE {name}")

    def save_as_table(self):
        (name, table), mode = self.table(), self.one("append", "overwrite", "overwrite", "ignore")
        if mode == "overwrite" or name not in self.tables:
            table = Table(self.one(*LAYOUTS), self.one(*FORMATS))
        save = {"name": name, "format": table.format, "mode": mode, "partitionBy": [*table.keys]}
        if self.sql(self.rows(table), save):
            self.tables[name] = table
            self.look(name, table)

    def drop_table(self):
        name, table = self.table()
        if self.sql(f"DROP TABLE {self.maybe('IF EXISTS')} {name} {self.maybe('PURGE', 0.2)}"):
            self.tables.pop(name, None)
            self.left_behind += [table] if table.location else []

    def rename(self, old, new):
        if old in self.tables and self.tables[old].moved and not self.tables[old].location:
            return
        if self.sql(f"ALTER TABLE {old} RENAME TO {new}") and old in self.tables:
            self.tables[new] = self.tables.pop(old)

    def rename_table(self):
        old, table = self.table()
        new = self.any_name(("orders", "Old", "new"), self.maybe(old.split(".")[0], 0.9))
        self.rename(old, new)
        self.look(new, table)

    def swap_tables(self):
        one, table = self.table()
        database = one.split(".")[0]
        others = [name for name in self.tables if name != one and name.startswith(database)]
        other = self.one(*others) if others else self.any_name(database=database)
        spare = f"{database}.spare_{self.number}"
        for old, new in ((one, spare), (other, one), (spare, other)):
            self.rename(old, new)
        if self.random.random() < 0.5 and self.sql(f"DROP TABLE {one}"):
            self.tables.pop(one, None)
        self.look(other, table)

    def insert(self):
        name, table = self.table()
        static = self.partition(table, True) if table.keys and self.random.random() < 0.5 else {}
        if static and table.keys[0] not in static:
            static = self.new_partition(table)
        verb = self.one("INTO", "OVERWRITE", "OVERWRITE")
        dynamic = verb == "OVERWRITE" and self.random.random() < 0.5
        if dynamic:
            self.sql("SET spark.sql.sources.partitionOverwriteMode = dynamic")
        clause = self.spec(static, table.keys[len(static) :]) if static else ""
        if verb == "OVERWRITE" and static and len(static) == len(table.keys):
            clause += self.maybe(" IF NOT EXISTS", 0.3)
        self.sql(f"INSERT {verb} {name} {clause} {self.rows(table, static)}")
        if dynamic:
            self.sql("RESET spark.sql.sources.partitionOverwriteMode")
        self.look(name, table)

    def truncate(self):
        name, table = self.table()
        clause = self.maybe(self.spec(self.partition(table, True)), 0.6 if table.keys else 0.1)
        self.sql(f"TRUNCATE TABLE {name} {clause}")
        self.look(name, table)

    def add_partitions(self):
        name, table = self.table(True)
        new = [self.one(self.partition, self.new_partition)(table) for _ in range(self.one(1, 2))]
        clauses = [self.spec(one) + self.maybe(f" LOCATION '{self.place()}'") for one in new]
        if self.sql(f"ALTER TABLE {name} ADD {self.maybe('IF NOT EXISTS')} {' '.join(clauses)}"):
            table.partitions += new
            self.sql(f"INSERT INTO {name} {self.spec(new[0])} {self.rows(table, new[0])}")
        self.look(name, table)

    def drop_partitions(self):
        name, table = self.table(True)
        specs = [self.spec(self.partition(table, True)) for _ in range(self.one(1, 1, 2))]
        self.sql(f"ALTER TABLE {name} DROP {self.maybe('IF EXISTS')} {', '.join(specs)}")
        self.look(name, table)

    def rename_partition(self):
        name, table = self.table(True)
        old, new = self.partition(table), self.new_partition(table)
        if self.sql(f"ALTER TABLE {name} {self.spec(old)} RENAME TO {self.spec(new)}"):
            table.partitions.append(new)
        self.look(name, table)

    def set_location(self):
        name, table = self.table()
        clause = self.maybe(self.spec(self.partition(table)), 0.7 if table.keys else 0)
        self.sql(f"ALTER TABLE {name} {clause} SET LOCATION '{self.place()}'")
        table.moved |= not clause
        self.sql(f"INSERT INTO {name} {self.rows(table)}")
        self.look(name, table)

    def repair(self):
        name, table = self.table(True)
        how = self.one("", "ADD PARTITIONS", "DROP PARTITIONS", "SYNC PARTITIONS")
        self.sql(f"MSCK REPAIR TABLE {name} {how}")
        self.look(name, table)

    def add_column(self):
        name, table = self.table()
        column = self.one(*[f"Extra{table.added_columns}"] * 4, "ID")
        if self.sql(f"ALTER TABLE {name} ADD COLUMNS ({column} INT COMMENT 'Später')"):
            table.added_columns += 1
        self.sql(f"SELECT * FROM {name}")

    def annotate(self):
        name, _ = self.table()
        key = self.one("Team", "team", "a.b")
        self.sql(
            self.one(
                f"ALTER TABLE {name} SET TBLPROPERTIES ('{key}' = 'é {next(self.ids)}')",
                f"ALTER TABLE {name} UNSET TBLPROPERTIES {self.maybe('IF EXISTS')} ('{key}')",
                f"COMMENT ON TABLE {name} IS {self.one(*CITIES)}",
                f"ALTER TABLE {name} ALTER COLUMN {self.one('id', 'NOTE')} COMMENT 'Changed'",
            )
        )
        self.sql(f"{self.one('DESCRIBE EXTENDED', 'SHOW CREATE TABLE')} {name}")

    def analyze(self):
        name, table = self.table()
        spec = self.maybe(self.spec(self.partition(table)), 0.5 if table.keys else 0)
        how = self.one("", "", "NOSCAN", "" if spec else "FOR COLUMNS id")
        self.sql(f"ANALYZE TABLE {name} {spec} COMPUTE STATISTICS {how}")
        self.sql(f"DESCRIBE EXTENDED {name} {'id' if 'COLUMNS' in how else spec}")

    def create_view(self):
        name, (source, _) = self.any_name(("recent", "Latest")), self.table()
        verb = self.one("CREATE VIEW", "CREATE OR REPLACE VIEW", "CREATE VIEW IF NOT EXISTS")
        query = f"SELECT {self.one('*', 'ID, note AS Text')} FROM {source}"
        comment = self.maybe("COMMENT 'A view'")
        if self.sql(f"{verb} {name} {comment} AS {query}"):
            self.views += [] if name in self.views else [name]
        self.sql(f"SELECT * FROM {name}")

    def change_view(self):
        if not self.views:
            return self.create_view()
        name, (table, _) = self.one(*self.views), self.table()
        database = name.split(".")[0]
        self.sql(
            self.one(
                f"ALTER VIEW {name} AS SELECT id + 1 AS Next FROM {table}",
                f"ALTER VIEW {name} SET TBLPROPERTIES ('Team' = 'views')",
                f"ALTER VIEW {name} RENAME TO {self.any_name(('recent', 'Latest'), database)}",
                f"DROP VIEW {self.one(name, name, table)}",
                f"DROP TABLE {name}",
            )
        )
        self.sql(f"SHOW VIEWS IN {database} LIKE '*_{self.number}'")

    def inspect(self):
        name, table = self.table(True)
        key, value = self.one(*self.partition(table).items())
        self.sql(f"SELECT * FROM {name} WHERE {key} {self.one('=', '<=>', '>', '!=')} {value}")
        self.sql(
            self.one(
                f"SHOW PARTITIONS {name} {self.spec(self.partition(table, True))}",
                f"DESCRIBE EXTENDED {name} {self.spec(self.partition(table))}",
                f"SHOW TBLPROPERTIES {name}",
                f"SHOW COLUMNS IN {name}",
            )
        )


STEPS = {
    Episode.create_database: 1,
    Episode.alter_database: 1,
    Episode.drop_database: 1,
    Episode.create_table: 1,
    Episode.adopt_folder: 2,
    Episode.save_as_table: 2,
    Episode.drop_table: 1,
    Episode.rename_table: 2,
    Episode.swap_tables: 1,
    Episode.insert: 6,
    Episode.truncate: 2,
    Episode.add_partitions: 3,
    Episode.drop_partitions: 3,
    Episode.rename_partition: 2,
    Episode.set_location: 2,
    Episode.repair: 1,
    Episode.add_column: 1,
    Episode.annotate: 2,
    Episode.analyze: 2,
    Episode.create_view: 1,
    Episode.change_view: 2,
    Episode.inspect: 2,
}
