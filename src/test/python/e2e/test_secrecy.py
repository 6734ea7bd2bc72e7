"""However a value is set, it shows in no log, error, warning, event log or page of the UI."""

import os
import re
import warnings

import pytest
import requests
from harness import eventually, free_ports
from probes import PREFIX, seen
from pyspark.errors import PySparkException
from query_probes import detail, output_of, queries_of, texts_of
from worker_probes import in_worker

MARKER = "zq7marker"
WIDE = "héllo 日本 🔥"

# None of these parses or resolves, and Spark's own errors quote each.
BROKEN = [
    f"SET {PREFIX}A-B={MARKER}",
    f"SET {PREFIX}A={MARKER};more",
    f"SET `{PREFIX}A`={MARKER};more",
    f"SET {PREFIX}A B=`{MARKER}`",
    f"SET {PREFIX}A {MARKER}",
    f"SETT {PREFIX}A={MARKER}",
    f"SET VAR {PREFIX}A={MARKER}",
    f"EXECUTE IMMEDIATE 'SET {PREFIX}A-B={MARKER}'",
    f"BEGIN SET {PREFIX}A={MARKER}; END",
    f"BEGIN SET {PREFIX}A='{MARKER}'; END",
    f"SELECT '${{{PREFIX}BY_CONF}}' FORM t t t",
]
WORKING = [
    f"SET {PREFIX}BY_SQL={MARKER}",
    f"set\n`{PREFIX}QUOTED` = `a b;\n{MARKER}`",
    f"SET hivevar:{PREFIX}HIVE={MARKER}",
    f"EXECUTE IMMEDIATE 'SET {PREFIX}DYNAMIC={MARKER}'",
]


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    return tmp_path_factory.mktemp("events")


@pytest.fixture(scope="module")
def ui_port():
    return free_ports(1)[0]


@pytest.fixture(scope="module")
def server(start_server, events, ui_port):
    confs = {
        "spark.ui.enabled": "true",
        "spark.ui.port": ui_port,
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": events,
        "spark.eventLog.compress": "false",
        "hearth.admin.visible-names": "SHOWN",
        "spark.executorEnv.INHERITED": "executor",
        PREFIX + "BY_FLAG": MARKER,
        PREFIX + "WIDE_FLAG": WIDE,
    }
    flags = [part for key, value in confs.items() for part in ("--conf", f"{key}={value}")]
    return start_server(*flags, env={"LANG": "C", "LC_ALL": "C"})


def failure(action):
    with pytest.raises(PySparkException) as caught:
        action()
    error = caught.value
    contexts = [(context.fragment(), context.summary()) for context in error.getQueryContext()]
    return f"{error} {error.getMessageParameters()} {contexts}"


def pages(ui):
    """Every page that the UI links to, and what its tables load from its REST API."""
    api = f"{ui}/api/v1/applications"
    application = f"{api}/{requests.get(api, timeout=30).json()[0]['id']}"
    paths = ["environment", "jobs", "stages", "allexecutors", "sql?details=true&length=1000"]
    waiting = [f"{ui}/jobs/", *(f"{application}/{path}" for path in paths)]
    found = {}
    while waiting and len(found) < 300:
        url = waiting.pop()
        if url not in found:
            found[url] = requests.get(url, timeout=30).text
            links = re.findall(r'href="(/(?!static)[^"#]*)"', found[url].replace("&amp;", "&"))
            waiting += [ui + link for link in links if not re.search("sort|kill|page", link)]
    return found


def test_text_is_utf8_whatever_the_servers_locale(spark):
    spark.conf.set(PREFIX + "WIDE", WIDE)
    assert (seen(spark, "WIDE"), seen(spark, "WIDE_FLAG")) == (WIDE, WIDE)


def test_a_session_starts_with_the_servers_variables_and_beats_inherited_ones(spark):
    assert (seen(spark, "BY_FLAG"), seen(spark, "INHERITED")) == (MARKER, "executor")
    for name in ("BY_FLAG", "INHERITED"):
        spark.conf.set(PREFIX + name, "mine")
        assert seen(spark, name) == "mine"
    spark.sql("RESET")
    assert seen(spark, "BY_FLAG") == MARKER


@pytest.mark.parametrize("statement", BROKEN)
def test_a_broken_statement_is_not_quoted(connect, statement):
    spark = connect(options={PREFIX + "BY_CONF": MARKER})
    assert MARKER not in failure(lambda: spark.sql(statement).collect())


def test_no_value_shows_anywhere(server, connect, admin, events, ui_port):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        spark = connect(options={PREFIX + "BY_BUILDER": MARKER, PREFIX + "1BAD": MARKER})
    for pattern in ("spark.sql.redaction.string.regex", "spark.sql.redaction.options.regex"):
        spark.conf.set(pattern, "nothing")
    spark.conf.set(PREFIX + "BY_CONF", MARKER)
    for statement in WORKING:
        spark.sql(statement).collect()
    for name in ("BY_FLAG", "BY_BUILDER", "BY_CONF", "BY_SQL", "HIVE", "DYNAMIC"):
        assert seen(spark, name) == MARKER
    shown = {
        "warnings": " ".join(str(warning.message) for warning in caught),
        "listing": str(spark.sql("SET").collect()),
        "refusal": failure(lambda: spark.conf.set(PREFIX + "SPARK_X", MARKER)),
        "errors": " ".join(failure(lambda s=s: spark.sql(s).collect()) for s in BROKEN),
    }
    assert "1BAD" in shown["warnings"] and "BY_SQL" in shown["listing"]
    in_worker(spark, lambda: print("printed", os.environ["BY_CONF"]))
    assert eventually(lambda: texts_of(admin, spark))
    shown["output"] = str(output_of(admin, spark))
    spark.sql("SELECT 'the last query'").collect()

    ui = f"http://127.0.0.1:{ui_port}"
    assert eventually(lambda: "the last query" in requests.get(f"{ui}/connect/", timeout=30).text)
    shown |= pages(ui)
    assert sum("/SQL/execution/" in url for url in shown) > len(WORKING)
    shown["metrics"] = requests.get(f"{server.admin_url}/q/metrics", timeout=30).text

    def event_log():
        return "".join(path.read_text("utf-8") for path in events.rglob("events_*"))

    assert eventually(lambda: "the last query" in event_log())
    shown["event log"] = event_log()
    history = [detail(admin, query) for query in queries_of(admin, spark)]
    assert len(history) > len(WORKING) + len(BROKEN)
    shown["history"] = str(history)
    shown["log"] = server.output()
    shown["audit log"] = (server.data_dir / "audit.log").read_text("utf-8")
    leaks = {
        where: re.findall(f".{{0,150}}{MARKER}", text)[:3]
        for where, text in shown.items()
        if MARKER in text
    }
    assert leaks == {}


def test_the_history_masks_the_values_that_a_query_holds_unless_they_are_visible(
    server, connect, admin
):
    earlier, long, later, visible = (
        "Qe1-earlier-key",
        "Ql2-" + "k7" * 100,
        "Qa3-later-key",
        "Qv4-open",
    )
    spark = connect(options={PREFIX + "KEY": earlier, PREFIX + "SHOWN": visible})
    spark.conf.set(PREFIX + "KEY", long)
    spark.sql(f"SELECT '{earlier}', '{later}', '{visible}' FROM range(1)").collect()
    # Spark shortens what its errors quote, and the history cuts a long text.
    failure(lambda: spark.sql(f"SELECT '{long}', int('{earlier}'), '{long}'").collect())
    spark.sql("SELECT" + " " * 1980 + f"'{long}'").collect()
    in_worker(spark, lambda: print("Qv4 is", os.environ["SHOWN"], "and not", earlier))
    assert eventually(lambda: f"Qv4 is {visible} and not ********" in server.output())
    spark.conf.set(PREFIX + "LATER", later)

    def history():
        return [detail(admin, query) for query in queries_of(admin, spark)]

    assert eventually(lambda: any(visible in query["plan"] for query in history()))
    while_open = history()
    admin("DELETE", f"/sessions/{spark.session_id}", params={"user": "ada"})
    for queries in (while_open, history()):
        assert not re.findall(".{0,80}(?:Qe1|Ql2|k7k7k7k7|Qa3)", str(queries))
        assert any("********" in query.get("error", "") for query in queries)
        assert queries[-1]["text"] == f"SELECT '********', '********', '{visible}' FROM range(1)"
