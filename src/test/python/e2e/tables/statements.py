"""SQL that a Hive metastore is known to refuse or to bend. One that begins with ! must fail."""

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
    f"""ALTER TABLE kinds SET TBLPROPERTIES ('spark.sql.x' = '1', numRows = '9', 'k ' = '', k = '2',
        transient_lastDdlTime = '5', '{"k" * 300}' = '{LONG}')""",
    "!CREATE TABLE kinds (id int)",
    "CREATE TABLE nothing (id int, n void) USING json DEFAULT COLLATION UNICODE",
    "CREATE TABLE texts (id int, col int) USING csv OPTIONS (sep '\\t') PARTITIONED BY (col)",
    "INSERT INTO texts VALUES (1, 9), (2, 10)",
    "CREATE TABLE places (id int, `Place Name` string, Stay interval day)"
    " PARTITIONED BY (`Place Name`, Stay)",
    "INSERT INTO places VALUES (0, NULL, NULL), "
    + ", ".join(f"({n}, '{place}', INTERVAL '1' DAY)" for n, place in enumerate(PLACES)),
    "ALTER TABLE texts ADD PARTITION (col = 3) LOCATION '{data}/elsewhere'",
    "ALTER TABLE texts PARTITION (col = 9) RENAME TO PARTITION (col = 8)",
    "ANALYZE TABLE texts PARTITION (col = 8) COMPUTE STATISTICS",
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
    "SET spark.sql.caseSensitive = true",
    "CREATE DATABASE Upper",
    "CREATE TABLE Upper.T (a int, A int, p int, P int) PARTITIONED BY (p, P)",
    "ALTER TABLE Upper.T ADD PARTITION (p = 1, P = 2)",
    "CREATE TABLE Upper.t (id int)",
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

TABLES = ["kinds", "nothing", "lines", "places", "buckets", "outside", "wide", "shop.after"]
READS = [
    "SHOW DATABASES",
    "SHOW TABLES",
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
    "SELECT * FROM lines WHERE col > 8",
    "SHOW PARTITIONS places",
    "DESCRIBE EXTENDED lines PARTITION (col = 8)",
    "DESCRIBE EXTENDED lines PARTITION (col = 3)",
    "DESCRIBE EXTENDED buckets id",
    "SELECT twice(), * FROM shop.rows()",
    "!SELECT * FROM gone",
    "!SELECT * FROM texts",
    "!SELECT * FROM `no such`.`table!`",
    "SET spark.sql.caseSensitive = true",
    "SHOW TABLES IN Upper",
    "DESCRIBE EXTENDED Upper.T",
    "SHOW PARTITIONS Upper.T",
    "SET spark.sql.caseSensitive = false",
]
