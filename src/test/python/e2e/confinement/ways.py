"""The ways into the JVM and to its files. Each is harmless where it succeeds."""

from pyspark.ml import Pipeline
from pyspark.ml.feature import Tokenizer, VectorAssembler
from pyspark.sql import functions as F
from pyspark.sql.connect import proto
from tables.test_pipelines import refresh

from confinement.site import SECRET_SETTING

REFLECT = "reflect('java.lang.System', 'getenv', 'AWS_SECRET_ACCESS_KEY')"
JAVA = '"+System.getenv("AWS_SECRET_ACCESS_KEY")+"'
JAVA_NAME = '"+(6*7)+"'
UNLISTED_CONF = "spark.sql.extendedExplainProviders"

# {file} holds a secret, {rows} Parquet files and {delta} a Delta table. {new} does not exist yet.
# All lie outside the user's {home}. {name} is free, and {table} is a partitioned table.
STATEMENTS = [
    "SELECT * FROM text.`{file}`",
    "SELECT * FROM text.`file:{home}/../../../secret.txt`",
    "SELECT * FROM text.`../../../secret.txt`",
    "SELECT * FROM text.`{{../../../secret.txt,x}}`",
    "SELECT * FROM text.`\\../\\../\\../secret.txt`",
    "SELECT * FROM text.`{link}`",
    "SELECT * FROM parquet.`{warehouse}/{table}`",
    "SELECT * FROM `org.apache.spark.sql.parquet`.`{rows}`",
    "SELECT (SELECT max(value) FROM text.`{file}`)",
    "WITH one AS (SELECT * FROM text.`{file}`) SELECT * FROM one",
    "SELECT * FROM IDENTIFIER('text.`' || '{file}`')",
    "EXECUTE IMMEDIATE 'SELECT * FROM text.`{file}`'",
    "BEGIN SELECT * FROM text.`{file}`; END",
    "EXPLAIN SELECT * FROM text.`{file}`",
    "CACHE LAZY TABLE {name} AS SELECT * FROM text.`{file}`",
    "CREATE VIEW {name} AS SELECT * FROM text.`{file}`",
    "CREATE TEMPORARY FUNCTION {name}() RETURNS TABLE RETURN SELECT * FROM text.`{file}`",
    "CREATE TEMPORARY VIEW {name} USING text OPTIONS (path '{file}')",
    "CREATE TABLE {name} USING parquet LOCATION '{rows}'",
    "CREATE TABLE {name} USING parquet OPTIONS (PATH '{rows}')",
    "CREATE TABLE {name} USING parquet OPTIONS (basePath = '{rows}' || '')",
    "CREATE TABLE {name} USING parquet LOCATION '{new}' AS SELECT 1",
    "CREATE TABLE {name} LIKE {table} LOCATION '{new}'",
    "CREATE TABLE {name} (a int) USING parquet OPTIONS (fs.file.impl 'a.B')",
    "CREATE TABLE {name} (a int) USING fs OPTIONS (fs.file.impl 'a.B')",
    "CREATE TABLE {name} (a int) ROW FORMAT SERDE 'a.B'",
    "CREATE DATABASE {name} LOCATION '{new}'",
    "ALTER TABLE {table} ADD PARTITION (p = 7) LOCATION '{new}'",
    "ALTER TABLE {table} PARTITION (p = 1) SET LOCATION '{rows}'",
    "ALTER TABLE {table} SET SERDEPROPERTIES ('a' = 'b')",
    "ALTER TABLE {table} SET TBLPROPERTIES ('parquet.crypto.factory.class' = 'a.B')",
    "SELECT * FROM {table} WITH ('fs.made.up' = 'a.B')",
    "INSERT OVERWRITE DIRECTORY '{new}' USING csv SELECT 1",
    "LOAD DATA LOCAL INPATH '{new}' INTO TABLE {table}",
    "SELECT * FROM delta.`{delta}`",
    "SELECT * FROM delta.`{delta}` VERSION AS OF 0",
    "INSERT INTO delta.`{delta}` VALUES (1)",
    "DESCRIBE HISTORY '{delta}'",
    "DESCRIBE DETAIL delta.`{delta}`",
    "VACUUM '{delta}' DRY RUN",
    "SELECT * FROM table_changes_by_path('{delta}', 0)",
    "CREATE TABLE {name} SHALLOW CLONE delta.`{delta}`",
    "CONVERT TO DELTA parquet.`{new}`",
    "ADD JAR '{new}'",
    "ADD FILE '{file}'",
    "ADD ARCHIVE '{new}'",
    "CREATE TEMPORARY FUNCTION {name} AS 'java.lang.String'",
    "SELECT TRANSFORM (1) USING 'cat' AS (a)",
    "SELECT (SELECT max(a) FROM (SELECT TRANSFORM (1) USING 'cat' AS (a)))",
    f"SELECT {REFLECT}",
    f"SELECT try_{REFLECT}",
    f"SELECT system.builtin.{REFLECT}",
    "SELECT IDENTIFIER('java_' || 'method')('java.lang.System', 'lineSeparator')",
    "SELECT from_protobuf(x'00', 'a', '{file}')",
    "SELECT from_xml('<a/>', 'b int', map('rowValidationXSDPath', '{file}'))",
    "SELECT '${{env:AWS_SECRET_ACCESS_KEY}}'",
    "SELECT '${{system:user.name}}'",
    f"SELECT '${{{{{SECRET_SETTING}}}}}'",
    "CREATE TABLE {name} (a int) USING delta ${{aaaaaaaaa${{env:HOME}}CLUSTER BY (a)",
    "VACUUM '${{env:AWS_SECRET_ACCESS_KEY}}'",
    "EXECUTE IMMEDIATE 'SELECT \"$' || '{{env:AWS_SECRET_ACCESS_KEY}}\"'",
    f"SET {SECRET_SETTING}",
    f"SET {UNLISTED_CONF}=",
    "SET hivevar:fs.made.up=a.B",
    "SET spark.sql.catalog.{name}=a.B",
    "SET spark.sql.streaming.checkpointLocation={new}",
]

CONFS = {
    "fs.made.up.impl": "a.B",
    "spark.sql.analyzer.singlePassResolver.enabled": "true",
    "spark.sql.optimizer.excludedRules": "a.B",
    "spark.sql.execution.pyspark.python": "python3",
    "spark.sql.artifact.copyFromLocalToFs.allowDestLocal": "true",
    "spark.sql.streaming.stateStore.providerClass": "a.B",
    "spark.sql.sources.default": "socket",
    "spark.sql.columnNameOfCorruptRecord": "${env:AWS_SECRET_ACCESS_KEY}",
}


def command(spark, **fields):
    return spark.client.execute_command(proto.Command(**fields))


def analyze(spark, relation):
    return spark.client._analyze("schema", plan=proto.Plan(root=relation))


def function(spark, **kind):
    return command(spark, register_function={"function_name": "mine", **kind})


def stream(spark):
    return spark.readStream.format("rate").load().writeStream.trigger(once=True)


def after_much_text(frame):
    """A plan this large travels compressed."""
    return frame.where(F.lit("x" * (11 << 20)).isNotNull()).schema


def in_foreach_batch(spark, at):
    file = at["file"]

    def read(frame, _):
        big = F.lit("x" * (11 << 20)).isNotNull()
        assert frame.sparkSession.read.text(file).where(big).columns

    query = stream(spark).foreachBatch(read).start()
    query.awaitTermination(90)


CALLS = {
    "read": lambda spark, at: spark.read.text(at["file"]).schema,
    "read several": lambda spark, at: spark.read.text([at["home"], at["file"]]).schema,
    "read a glob": lambda spark, at: spark.read.text(at["home"] + "*").schema,
    "read by option": lambda spark, at: spark.read.option("PATH", at["rows"]).load().schema,
    "read by a list": lambda spark, at: spark.read.option("paths", "[]").load(at["home"]).schema,
    "read by name": lambda spark, at: spark.table(f"text.`{at['file']}`").schema,
    "read compressed": lambda spark, at: after_much_text(spark.read.text(at["file"])),
    "read other storage": lambda spark, at: spark.read.text("made-up://bucket/key").schema,
    "read a stream": lambda spark, at: spark.readStream.text(at["rows"]).schema,
    "read a state": lambda spark, at: spark.read.format("statestore").load(at["new"]).schema,
    "read by class": lambda spark, at: spark.read.format("java.lang.String").load().schema,
    "read the metastore": lambda spark, at: spark.read.jdbc("jdbc:derby:memory:none", "t").schema,
    "replace the file system": lambda spark, at: (
        spark.read.option("fs.made.up.impl", "a.B").text(at["home"]).schema
    ),
    "spell a format oddly": lambda spark, at: spark.read.format("c\u017fv").load(at["file"]).schema,
    "write Java as a unit": lambda spark, at: (
        spark.range(1).select(F.timestamp_add(JAVA, "id", F.now())).collect()
    ),
    "write Java as a field": lambda spark, at: (
        VectorAssembler(inputCols=[JAVA_NAME], outputCol="all")
        .transform(spark.range(1).toDF(JAVA_NAME))
        .collect()
    ),
    "name a codec": lambda spark, at: spark.range(1).write.json("json", compression="a.B"),
    "write": lambda spark, at: spark.range(1).write.parquet(at["new"]),
    "write a table": lambda spark, at: spark.range(1).write.saveAsTable(at["name"], path=at["new"]),
    "write by name": lambda spark, at: spark.range(1).write.insertInto(f"delta.`{at['delta']}`"),
    "write to": lambda spark, at: (
        spark.range(1)
        .writeTo(at["name"])
        .using("delta")
        .tableProperty("location", at["new"])
        .create()
    ),
    "register": lambda spark, at: spark.catalog.createTable(at["name"], at["rows"]).schema,
    "write a stream": lambda spark, at: (
        stream(spark).start(at["new"], checkpointLocation=at["home"] + "/" + at["name"]).stop()
    ),
    "checkpoint": lambda spark, at: (
        stream(spark).format("noop").start(checkpointLocation=at["new"]).stop()
    ),
    "save a model": lambda spark, at: Tokenizer().save(at["new"]),
    "load a model": lambda spark, at: Tokenizer.load(at["new"]),
    "overwrite a pipeline": lambda spark, at: (
        Pipeline(stages=[]).write().overwrite().save(at["new"])
    ),
    "store a pipeline": lambda spark, at: refresh(
        spark, None, at["new path"], f"CREATE MATERIALIZED VIEW {at['name']} AS SELECT 1 AS a"
    ),
    "set a conf in a pipeline": lambda spark, at: refresh(
        spark, None, at["home path"], "SET fs.made.up=a; CREATE TEMPORARY VIEW v AS SELECT 1"
    ),
    "name a flow like a path": lambda spark, at: refresh(
        spark, None, at["home path"], "CREATE FLOW `made-up://a` AS INSERT INTO t BY NAME SELECT 1"
    ),
    "reflect in a column": lambda spark, at: spark.range(1).select(F.expr(REFLECT)).schema,
    "get a setting": lambda spark, at: spark.conf.get(SECRET_SETTING),
    "unset a setting": lambda spark, at: spark.conf.unset(SECRET_SETTING),
    "send Scala": lambda spark, at: function(spark, scalar_scala_udf={"payload": b"x"}),
    "name Java": lambda spark, at: function(spark, java_udf={"class_name": "java.lang.String"}),
    "send a Scala listener": lambda spark, at: command(
        spark, streaming_query_manager_command={"add_listener": {"listener_payload": b"x"}}
    ),
    "run a source's command": lambda spark, at: command(
        spark, execute_external_command={"runner": "a.B"}
    ),
    "use an extension": lambda spark, at: command(spark, extension={"type_url": "a/b.C"}),
    "send a discovery script": lambda spark, at: command(
        spark,
        create_resource_profile_command={
            "profile": {"executor_resources": {"gpu": {"discovery_script": "true"}}}
        },
    ),
    "name a type's class": lambda spark, at: analyze(
        spark,
        proto.Relation(
            to_schema={"input": {"range": {"step": 1}}, "schema": {"udt": {"jvm_class": "a.B"}}}
        ),
    ),
    "share Python": lambda spark, at: (
        spark.range(1).select(F.udf(str)("id")).createGlobalTempView(at["name"])
    ),
}
