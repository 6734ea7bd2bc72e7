"""SQL that a Hive metastore is known to refuse or to bend. One that begins with ! must fail."""

import re

from pyspark.errors import PySparkException

LONG = "注释 тест 🙂 " * 5000
DEEP = "struct<`a b`:" * 40 + "int" + ">" * 40
TYPES = {
    "ym interval year to month": "INTERVAL '1-2' YEAR TO MONTH",
    "ds interval day to second": "INTERVAL '3 04:05:06' DAY TO SECOND",
    "v variant": "parse_json('{\"a\": 1}')",
    "ntz timestamp_ntz": "TIMESTAMP_NTZ '2020-01-02 03:04:05'",
    "c char(5)": "'ab'",
    "vc varchar(70000)": "'cd'",
    "lc string COLLATE UTF8_LCASE": "'Ab'",
    "n decimal(38, 10) DEFAULT 7": "DEFAULT",
    f"deep {DEEP}": "NULL",
    "m map<string, array<struct<`x,y`:string>>>": "map('k', array(struct('z')))",
    f"`Odd, Name:é.` int COMMENT '{LONG}'": "1",
    "MixedCase binary": "X'007f'",
}
PLACES = ["a", "A", "a ", "a.b", "axb", "a_b", "50%", "x/y=z", "東京", "it\\'s"]

CHANGES = [
    f"CREATE TABLE Kinds ({', '.join(TYPES)}) COMMENT '{LONG}'",
    f"INSERT INTO kinds VALUES ({', '.join(TYPES.values())})",
    "ALTER TABLE kinds ADD COLUMN later interval hour DEFAULT INTERVAL '2' HOUR",
    "ALTER TABLE kinds ALTER COLUMN c COMMENT 'شرح'",
    f"ALTER TABLE kinds SET TBLPROPERTIES ('k ' = '', k = '2', '{'k' * 300}' = '{LONG}')",
    "CREATE TABLE sums AS SELECT sum(x), max(x) AS `a,b` FROM VALUES (1), (2) AS t(x)",
    "!CREATE TABLE kinds (id int)",
    "CREATE TABLE nothing (id int, n void) USING json DEFAULT COLLATION UNICODE",
    "CREATE TABLE texts (id int, n int) USING csv OPTIONS (sep '\\t', comment '#')"
    " PARTITIONED BY (n)",
    "INSERT INTO texts VALUES (1, 9), (2, 10)",
    "CREATE TABLE places (id int, `Place Name` string, Stay interval day)"
    " PARTITIONED BY (`Place Name`, Stay)",
    "INSERT INTO places VALUES (0, NULL, NULL), "
    + ", ".join(f"({n}, '{place}', INTERVAL '1' DAY)" for n, place in enumerate(PLACES)),
    "ALTER TABLE texts ADD PARTITION (n = 3) LOCATION '{data}/elsewhere'",
    "ALTER TABLE texts PARTITION (n = 9) RENAME TO PARTITION (n = 8)",
    "ANALYZE TABLE texts PARTITION (n = 8) COMPUTE STATISTICS",
    "CREATE TABLE buckets CLUSTERED BY (Id) SORTED BY (Id) INTO 2 BUCKETS AS SELECT 1 AS Id",
    "ANALYZE TABLE buckets COMPUTE STATISTICS FOR ALL COLUMNS",
    "CREATE TABLE outside (id int) USING parquet LOCATION '{data}/out side'",
    "CREATE TABLE gone (id int)",
    "DROP TABLE gone",
    "CREATE VIEW Wide (`A b` COMMENT 'é', c) TBLPROPERTIES (a = 'b') AS"
    f" SELECT ym, length('{LONG}') AS n FROM kinds",
    f"CREATE DATABASE Shop COMMENT '{LONG}' WITH DBPROPERTIES (a = 'b')",
    "CREATE TABLE shop.before (id int)",
    "ALTER DATABASE shop SET LOCATION '{data}/moved'",
    "COMMENT ON DATABASE default IS 'ours'",
    "CREATE DATABASE old",
    "CREATE TABLE old.t (id int, p int) PARTITIONED BY (p)",
    "ALTER TABLE old.t ADD PARTITION (p = 1)",
    "CREATE FUNCTION old.f() RETURNS int RETURN 1",
    f"CREATE FUNCTION Twice(x int DEFAULT 2) RETURNS int COMMENT '{LONG[:9000]}' RETURN 2 * x",
    "CREATE FUNCTION shop.rows() RETURNS TABLE (N int) RETURN SELECT 1",
    "!CREATE TABLE serde (id int) STORED AS TEXTFILE",
]

# The release of commit 601cd9d took these, and Hive's catalog does not.
RELEASED_CHANGES = [
    "CREATE TABLE odd (id int, col int) USING json PARTITIONED BY (col)"
    " TBLPROPERTIES ('spark.sql.x' = '1', numRows = '9')",
    "INSERT INTO odd VALUES (1, 2)",
    "SET spark.sql.caseSensitive = true",
    "CREATE DATABASE Upper",
    "CREATE TABLE Upper.Pair (a int, A int, p int, P int) PARTITIONED BY (p, P)",
    "INSERT INTO Upper.Pair VALUES (1, 2, 3, 4)",
    "CREATE FUNCTION Upper.One() RETURNS int RETURN 1",
    "CREATE TABLE Upper.T AS SELECT 'capital' AS kind",
    "CREATE TABLE Upper.t AS SELECT 'small' AS kind",
    "SET spark.sql.caseSensitive = false",
]

# These meet what a restarted server has not yet read.
LATER_CHANGES = [
    "!DROP DATABASE old",
    "DROP DATABASE old CASCADE",
    "CREATE DATABASE old",
    "ALTER TABLE places DROP PARTITION (`Place Name` = 'a.b', Stay = INTERVAL '1' DAY)",
    "ALTER TABLE places DROP PARTITION (`Place Name` = 'a ', Stay = INTERVAL '1' DAY)",
    "ALTER TABLE texts RENAME TO Lines",
    "!ALTER TABLE buckets RENAME TO nothing",
    "CREATE OR REPLACE FUNCTION shop.rows() RETURNS TABLE (N int) RETURN SELECT 2",
    "ALTER VIEW wide SET TBLPROPERTIES (c = 'd')",
    "CREATE TABLE shop.after (id int)",
    "DROP TABLE shop.before",
]

TABLES = ["kinds", "sums", "nothing", "lines", "places", "buckets", "outside", "wide", "shop.after"]
READS = [
    "SHOW DATABASES LIKE 'default|shop|old'",
    "SHOW TABLES LIKE 'kinds|sums|nothing|lines|texts|gone|wide'",
    "SELECT * FROM sums",
    "SHOW TABLES IN shop",
    "SHOW TABLES IN old",
    "SHOW VIEWS",
    "SHOW USER FUNCTIONS IN old",
    *(f"DESCRIBE DATABASE EXTENDED {name}" for name in ("default", "shop")),
    *(f"DESCRIBE EXTENDED {name}" for name in TABLES),
    *(f"SHOW CREATE TABLE {name}" for name in ("kinds", "lines", "wide")),
    "SELECT CAST(struct(*) AS string), lc = 'aB' FROM kinds",
    "SELECT CAST(`A b` AS string), c FROM wide",
    "SELECT id, `Place Name` FROM places",
    "SELECT id FROM places WHERE `Place Name` = 'a'",
    "SELECT * FROM lines WHERE n > 8",
    "SHOW PARTITIONS places",
    "DESCRIBE EXTENDED lines PARTITION (n = 8)",
    "DESCRIBE EXTENDED lines PARTITION (n = 3)",
    "DESCRIBE EXTENDED buckets id",
    "SELECT twice(), * FROM shop.rows()",
    "!SELECT * FROM gone",
    "!SELECT * FROM texts",
    "!SELECT * FROM `no such`.`table!`",
]

# Only Hive's catalog has the first four, and the last differs by the run.
NOT_COMPARED = re.compile(
    r"\('(Serde Library|InputFormat|OutputFormat|Partition Parameters|Created Time)'"
)


def answers(spark, data, statements):
    """Each statement's columns and rows, or its error's condition."""

    def answer(statement):
        try:
            frame = spark.sql(statement.lstrip("!").replace("{data}", str(data)))
            rows = [str(tuple(row)).replace(str(data), "") for row in frame.collect()]
        except PySparkException as error:
            return error.getCondition() if statement.startswith("!") else f"Failed: {error}"[:400]
        if statement.startswith("!"):
            return "Failed to fail"
        return [*frame.columns, *sorted(row for row in rows if not NOT_COMPARED.match(row))]

    return [[statement[:90], answer(statement)] for statement in statements]
