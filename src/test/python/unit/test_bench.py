"""The benchmark's judgements: answers, hangs and targets."""

import subprocess
import threading
from types import SimpleNamespace
from xml.etree import ElementTree

import psutil
import pytest
from pyspark.sql.connect.session import SparkSession

from bench import chart, report, timing
from bench.queries import Query
from bench.results import Results, Samples
from bench.workloads import REPEATED


@pytest.fixture
def idle_engine():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
        process = psutil.Process(child.pid)
        yield SimpleNamespace(process=process, is_alive=lambda: True, children=list)


def query(collect):
    return Query(None, lambda: SimpleNamespace(collect=collect), answer=(1,))


def test_only_the_right_answer_gets_a_time(idle_engine):
    assert timing.milliseconds(idle_engine, query(lambda: [(1,)])) > 0
    with pytest.raises(timing.WrongAnswer):
        timing.milliseconds(idle_engine, query(lambda: [(2,)]))


def test_every_row_of_an_answer_counts(idle_engine):
    def two_rows(found):
        return Query(None, lambda: SimpleNamespace(collect=lambda: found), (1,), [(2,)])

    assert timing.milliseconds(idle_engine, two_rows([(1,), (2,)])) > 0
    with pytest.raises(timing.WrongAnswer):
        timing.milliseconds(idle_engine, two_rows([(1,), (3,)]))


@pytest.mark.parametrize(
    ("name", "ours", "earlier", "met"),
    [
        ("append", Samples([114, 114, 9000]), Samples([100]), True),
        ("append", Samples([116]), Samples([100]), False),
        ("again", Samples([101]), Samples([100]), False),
        ("append", Samples([1], verdict="wrong answer"), Samples([100]), False),
        ("append", Samples([1]), Samples(verdict="fails"), False),
    ],
)
def test_the_earlier_checkout_sets_a_target(name, ours, earlier, met):
    (workload,) = (one for one in REPEATED if one.name == name)
    assert report.against_earlier(workload, ours, earlier).met is met


def test_a_query_is_built_with_its_own_session_active(idle_engine):
    session = SimpleNamespace(is_stopped=False)
    frame = SimpleNamespace(collect=lambda: [(SparkSession.active(),)])
    assert timing.milliseconds(idle_engine, Query(session, lambda: frame, (session,))) > 0


@pytest.mark.timeout(20)
def test_no_answer_from_an_idle_server_is_a_hang(idle_engine):
    with pytest.raises(timing.NoResult, match="hangs"):
        timing.milliseconds(idle_engine, query(threading.Event().wait))


@pytest.mark.timeout(20)
def test_a_command_on_an_idle_server_has_until_the_time_limit(idle_engine, monkeypatch):
    monkeypatch.setattr(timing, "_IDLE_SECONDS", 0.05)
    monkeypatch.setattr(timing, "_LIMIT_SECONDS", 2)
    with pytest.raises(timing.NoResult, match="no answer in 2 s"):
        timing.time_command(idle_engine, threading.Event().wait)


@pytest.mark.parametrize(("ours", "ending"), [(150, "0.500 | ≤ 1/2, met"), (151, "**missed**")])
def test_a_target_is_judged_on_the_median_difference(tmp_path, ours, ending):
    row = {
        "hearth": Samples([ours, ours, 9000], [100, 100, 100]),
        "spark-4.2.0": Samples([], [80], "hangs"),
        "spark-4.3.0": Samples([300], [200]),
    }
    results = Results(list(row), {"udf": row})
    page = tmp_path / "page.md"
    page.write_text(f"before\n{report.BEGIN}\nstale\n{report.END}\nafter\n")
    report.replace_results(page, report.markdown(results, 10, "bench/run"))
    lines = page.read_text().splitlines()
    whole, added, plain = (line for line in lines if line.startswith("| `@udf`"))
    assert whole.endswith("≤ 2/5, **missed** |")
    assert "| hangs |" in added and added.endswith(f"{ending} |")
    assert plain.endswith("1.250 | ≤ 1.15, **missed** |")
    assert (lines[0], lines[-1], "stale" in lines) == ("before", "after", False)
    assert len(ElementTree.fromstring(chart.svg(results)).findall("{*}rect")) == 3
