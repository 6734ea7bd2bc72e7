"""What clients do around a restart. Each story runs up to its `yield` before, and the rest after.

A story may yield a function, which is called while the server is down.
"""

import contextlib
import os
import sqlite3
import subprocess
import uuid
from concurrent.futures import Future
from pathlib import Path
from threading import Thread

import grpc
import pyspark
import pytest
import requests
from file_probes import write_jar
from harness import ROOT, eventually
from probes import PREFIX
from pyspark.errors import PySparkException
from pyspark.sql import functions as F
from pyspark.sql.connect import proto

SLEEP = "reflect('java.lang.Thread', 'sleep', 600000L)"
UNKNOWN = "SERVER_RESTARTED.OUTCOME_UNKNOWN"


def in_background(work):
    result = Future()

    def run():
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    Thread(target=run, daemon=True).start()
    return result


def condition_of(work):
    with pytest.raises(PySparkException) as caught:
        work()
    return caught.value.getCondition()


def listed(server, user, **filters):
    return server.admin("GET", "/sessions", user=user, **filters).json()["sessions"]


def someone():
    return f"user-{uuid.uuid4()}"


class Bare:
    """A client that never names the server's id for its session, like those of Go and Rust."""

    def __init__(self, server):
        self.user, self.id = someone(), str(uuid.uuid4())
        self.address = f"127.0.0.1:{server.connect_port}"

    def call(self, method, **fields):
        name = "ArtifactStatuses" if method == "ArtifactStatus" else method
        request = getattr(proto, f"{name}Request")(
            session_id=self.id, user_context={"user_id": self.user}, **fields
        )
        own_connection = [("grpc.use_local_subchannel_pool", 1)]
        with grpc.insecure_channel(self.address, own_connection) as channel:
            send = getattr(proto.SparkConnectServiceStub(channel), method)
            answer = send(iter([request]) if method == "AddArtifacts" else request, timeout=60)
            return list(answer) if method in ("ExecutePlan", "ReattachExecute") else answer

    def refusal(self, method, **fields):
        with pytest.raises(grpc.RpcError) as caught:
            self.call(method, **fields)
        return caught.value.details()

    def set(self, key, value):
        return self.call("Config", operation={"set": {"pairs": [{"key": key, "value": value}]}})

    def get(self, key):
        return self.call("Config", operation={"get_option": {"keys": [key]}}).pairs[0].value


def confs_variables_and_frames_carry_on(server, folder):
    spark, other = server.connect(), server.connect("bob")
    secret = f"secret-{uuid.uuid4()}"
    spark.conf.set(PREFIX + "OWN", secret)
    spark.conf.set(PREFIX + "GONE", "soon")
    spark.conf.unset(PREFIX + "GONE")
    spark.conf.unset(PREFIX + "OF_THE_SERVER")
    spark.sql("SET TIME ZONE 'Asia/Tokyo'")
    other.conf.set(PREFIX + "OWN", "bob's")
    read = F.udf(lambda name: os.environ.get(name))
    names = ("OWN", "GONE", "OF_THE_SERVER")
    frame = spark.range(1).select(*(read(F.lit(name)).alias(name) for name in names))
    yield
    assert tuple(frame.first()) == (secret, None, None)
    assert spark.sql("SELECT current_timezone()").first()[0] == "Asia/Tokyo"
    assert [other.conf.get(PREFIX + name, None) for name in names] == ["bob's", None, "given"]
    assert spark.conf.get("spark.app.id") == server.connect().conf.get("spark.app.id")
    files = [path for path in server.data_dir.rglob("*") if path.is_file()]
    assert server.data_dir / "sessions" / "sessions.db" in files
    assert not [path for path in files if secret.encode() in path.read_bytes()]


@contextlib.contextmanager
def jvm_client(server, folder, program, *own_jars):
    """Gives a function that sends the program a text, and returns the next line that it prints."""
    jars = Path(pyspark.__file__).parent / "jars"
    server_side = ("spark-connect_", "spark-sql_")
    classpath = [
        *(jars / "connect-repl").glob("*.jar"),
        *(jar for jar in jars.glob("*.jar") if not jar.name.startswith(server_side)),
        *own_jars,
    ]
    (folder / "Client.java").write_text(program)
    options = [f"@{ROOT}/bin/jvm.options", "-cp", os.pathsep.join(map(str, classpath))]
    command = ["java", "-XX:TieredStopAtLevel=1", *options, "Client.java", server.connect_url]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (folder / "errors").open("w") as errors:
        client = subprocess.Popen(command, cwd=folder, stderr=errors, **pipes)

    def ask(text=""):
        print(text, end="", file=client.stdin, flush=True)
        return in_background(client.stdout.readline).result(90).strip() or (
            (folder / "errors").read_text()
        )

    try:
        yield ask
    finally:
        client.kill()


def any_call_restores_a_session(server, folder):
    operation = str(uuid.uuid4())
    calls = {
        "AnalyzePlan": {"spark_version": {}},
        "ExecutePlan": {"plan": {"root": {"range": {"end": 1, "step": 1}}}},
        "ArtifactStatus": {"names": ["cache/none"]},
        "AddArtifacts": {"batch": {}},
        "ReleaseExecute": {"operation_id": operation, "release_all": {}},
        "Interrupt": {"interrupt_type": "INTERRUPT_TYPE_ALL"},
        "GetStatus": {},
        "CloneSession": {},
    }
    clients = {method: Bare(server) for method in calls}
    ids = {method: one.set("a", method).server_side_session_id for method, one in clients.items()}
    reattaching = Bare(server)
    reattaching.get("a")
    yield
    for method, client in clients.items():
        answer = client.call(method, **calls[method])
        first = answer[0] if isinstance(answer, list) else answer
        assert (first.server_side_session_id, client.get("a")) == (ids[method], method)
    assert "OPERATION_NOT_FOUND" in reattaching.refusal("ReattachExecute", operation_id=operation)


def a_clone_is_kept_apart(server, folder):
    spark = server.connect()
    spark.conf.set("a", "both")
    clone = spark.cloneSession()
    spark.conf.set("a", "later")
    yield
    assert (clone.conf.get("a"), spark.conf.get("a")) == ("both", "later")


def what_was_closed_or_cleared_stays_so(server, folder):
    released, closed, cleared = Bare(server), Bare(server), Bare(server)
    for client in (released, closed, cleared):
        client.set(PREFIX + "A", "1")
    released.call("ReleaseSession")
    assert server.admin("DELETE", f"/sessions/{closed.id}", user=closed.user).ok
    assert server.admin("DELETE", f"/sessions/{cleared.id}/environment", user=cleared.user).ok
    yield
    assert listed(server, released.user) == listed(server, closed.user) == []
    assert [client.get(PREFIX + "A") for client in (released, closed, cleared)] == [""] * 3
    assert cleared.get(PREFIX + "OF_THE_SERVER") == ""


def the_operator_handles_stored_sessions(server, folder):
    released, closed, cleared = Bare(server), Bare(server), Bare(server)
    for client in (released, closed, cleared):
        client.set(PREFIX + "A", "1")
        client.set(PREFIX + "B", "2")
    (before,) = listed(server, cleared.user)
    yield
    (row,) = listed(server, cleared.user, variable="A")
    assert (row["startTime"], row["variableCount"]) == (before["startTime"], 3)
    path = f"/sessions/{cleared.id}/environment/A"
    assert server.admin("DELETE", path, user=cleared.user).ok
    assert listed(server, cleared.user, variable="A") == []
    assert listed(server, cleared.user)[0]["lastAccessTime"] == row["lastAccessTime"]
    assert (cleared.get(PREFIX + "A"), cleared.get(PREFIX + "B")) == ("", "2")
    assert listed(server, cleared.user)[0]["startTime"] == before["startTime"]

    released.call("ReleaseSession")
    assert server.admin("DELETE", f"/sessions/{closed.id}", user=closed.user).ok
    for client in (released, closed):
        assert listed(server, client.user) == []
        assert "SESSION_CLOSED" in client.refusal("AnalyzePlan", spark_version={})


def stored_sessions_count_for_the_quota(server, folder):
    first, second, third = Bare(server), Bare(server), Bare(server)
    second.user = third.user = first.user
    first.set("a", "1")
    second.set("a", "2")
    quota = f"{server.admin_url}/api/v1/quotas?user={first.user}"
    assert requests.patch(quota, json={"maxSessionsPerUser": 1}, timeout=20).ok
    yield
    assert "maxSessionsPerUser" in third.refusal("AnalyzePlan", spark_version={})
    assert (first.get("a"), second.get("a")) == ("1", "2")


def a_damaged_record_loses_only_its_session(server, folder):
    damaged, sound = Bare(server), Bare(server)
    server_id = damaged.set("a", "1").server_side_session_id
    sound.set("a", "2")

    def damage():
        database = sqlite3.connect(server.data_dir / "sessions" / "sessions.db")
        with contextlib.closing(database), database:
            change = "UPDATE entries SET sealed = zeroblob(60) WHERE server_id = ?"
            assert database.execute(change, [server_id]).rowcount == 1

    yield damage
    for _ in range(2):
        assert "record is damaged" in damaged.refusal("AnalyzePlan", spark_version={})
    assert "record is damaged" in damaged.refusal("GetStatus")
    assert sound.get("a") == "2"
    assert len(listed(server, damaged.user)) == 1
    assert server.admin("DELETE", f"/sessions/{damaged.id}", user=damaged.user).ok
    assert listed(server, damaged.user) == []


def an_append_that_was_cut_short_does_not_run_again(server, folder):
    spark, out = server.connect(eager=True), folder / "out"
    rows = spark.range(0, 2, 1, 2).selectExpr(f"if(id = 0, 'cut short', {SLEEP}) AS text")
    append = in_background(lambda: rows.write.mode("append").parquet(str(out)))
    eventually(lambda: list(folder.rglob("_*-part-00000-*")))  # The first task's staged file.
    yield
    assert condition_of(lambda: append.result(60)) == UNKNOWN
    spark.sql("SELECT 'next' AS text").write.mode("append").parquet(str(out))
    assert [row.text for row in spark.read.parquet(str(out)).collect()] == ["next"]


def a_running_query_fails_and_its_session_goes_on(server, folder):
    spark = server.connect(eager=True)
    plan = spark.range(0, 1, 1, 1).selectExpr(SLEEP)._plan.to_proto(spark.client)
    responses = spark.client.to_table_as_iterator(plan, {})
    next(responses)
    rest = in_background(lambda: list(responses))
    yield
    assert condition_of(lambda: rest.result(60)).startswith("SERVER_RESTARTED.")
    assert spark.range(3).count() == 3


def a_write_inside_a_query_or_an_analysis_does_not_run_again(server, folder):
    def insert(name):
        (folder / name).mkdir()
        return f"INSERT OVERWRITE DIRECTORY '{folder / name}/out' USING json SELECT {SLEEP} AS a"

    def sql(text):
        return {"root": {"sql": {"query": text}}}

    client = Bare(server)
    calls = {
        "relation": (
            "ExecutePlan",
            {"operation_id": str(uuid.uuid4()), "plan": sql(insert("relation"))},
        ),
        "no id": ("ExecutePlan", {"plan": sql(insert("no id"))}),
        "script": ("AnalyzePlan", {"schema": {"plan": sql(f"BEGIN {insert('script')}; END")}}),
    }
    for name, (method, fields) in calls.items():
        in_background(lambda method=method, fields=fields: client.call(method, **fields))
        eventually(lambda name=name: list((folder / name).rglob(".hearth-*")))
    yield
    for method, fields in calls.values():
        assert UNKNOWN in client.refusal(method, **fields)


CONNECTOR = "org.apache.spark.sql.connector"
PROCEDURES = f"{CONNECTOR}.catalog.procedures"
# A catalog whose one procedure is itself. It appends a byte to the file that its option names.
COUNTING_CATALOG = f"""
  String log;
  public void initialize(String name, org.apache.spark.sql.util.CaseInsensitiveStringMap options) {{
    log = options.get("log");
  }}
  public String name() {{ return "counting"; }}
  public String description() {{ return ""; }}
  public {CONNECTOR}.catalog.Identifier[] listProcedures(String[] in) {{ return null; }}
  public Counting loadProcedure({CONNECTOR}.catalog.Identifier name) {{ return this; }}
  public Counting bind(org.apache.spark.sql.types.StructType input) {{ return this; }}
  public {PROCEDURES}.ProcedureParameter[] parameters() {{
    return new {PROCEDURES}.ProcedureParameter[0];
  }}
  public boolean isDeterministic() {{ return false; }}
  public java.util.Iterator call(org.apache.spark.sql.catalyst.InternalRow input) {{
    try (var out = new java.io.FileOutputStream(log, true)) {{
      out.write('x');
    }} catch (java.io.IOException e) {{
      throw new RuntimeException(e);
    }}
    return java.util.Collections.emptyIterator();
  }}
"""


def a_procedure_is_not_called_again(server, folder):
    apis = [f"{CONNECTOR}.catalog.ProcedureCatalog"]
    apis += [f"{PROCEDURES}.UnboundProcedure", f"{PROCEDURES}.BoundProcedure"]
    jar = write_jar(folder, "Counting", COUNTING_CATALOG, f"Object implements {', '.join(apis)}")
    client, log = Bare(server), folder / "log"

    def sql(text):
        return {"operation_id": str(uuid.uuid4()), "plan": {"root": {"sql": {"query": text}}}}

    client.call("ExecutePlan", **sql(f"ADD JAR '{jar}'"))
    client.set("spark.sql.catalog.counting", "Counting")
    client.set("spark.sql.catalog.counting.log", str(log))
    call = sql("CALL counting.once()")
    client.call("ExecutePlan", **call)
    yield
    assert UNKNOWN in client.refusal("ExecutePlan", **call)
    assert UNKNOWN in client.refusal("ReattachExecute", operation_id=call["operation_id"])
    assert log.read_text() == "x"


# These leave work running, which holds task slots, so they come last in any list.
LEAVE_WORK_RUNNING = [
    an_append_that_was_cut_short_does_not_run_again,
    a_running_query_fails_and_its_session_goes_on,
    a_write_inside_a_query_or_an_analysis_does_not_run_again,
]
# An orderly stop closes sessions and cancels their work, and must store none of that.
THROUGH_SIGTERM = [
    confs_variables_and_frames_carry_on,
    what_was_closed_or_cleared_stays_so,
    *LEAVE_WORK_RUNNING,
]
ALL = [
    any_call_restores_a_session,
    a_clone_is_kept_apart,
    the_operator_handles_stored_sessions,
    stored_sessions_count_for_the_quota,
    a_damaged_record_loses_only_its_session,
    a_procedure_is_not_called_again,
    *THROUGH_SIGTERM,
]
ARGS = ("--conf", f"{PREFIX}OF_THE_SERVER=given", "--conf", "hearth.shutdown.grace=1s")


class Running:
    """A story under way. Its failure is kept for its own test, so that the others go on."""

    def __init__(self, story, server, folder):
        self.steps, self.error = story(server, folder), None

    def advance(self):
        """Runs the story up to its next `yield`, and returns what it yields."""
        try:
            return next(self.steps, None)
        except (Exception, pytest.fail.Exception) as error:
            self.error = error

    def finish(self):
        self.advance()
        if self.error:
            raise self.error

    def close(self):
        self.steps.close()


def restart_under(running, server, how):
    """Advances each story, and then restarts the server with the signal."""
    while_down = [story.advance() for story in running]
    server.end(how)
    for step in filter(None, while_down):
        step()
    server.start()
