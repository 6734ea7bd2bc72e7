"""What a million queries in the history cost a page of it, the disk and a small query."""

import contextlib
import functools
import json
import shutil
import sqlite3
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path

from bench import queries
from bench.engines import Engine
from bench.records import in_turns
from bench.results import Check
from bench.runner import progress
from bench.timing import milliseconds

_PAGE = 100
_FILTERS = ["", "user=rare", "user=user-0", "state=failed", "appName=rare", "tag=rare"]
_FILTERS += ["sessionId=ffffffff", "user=rare&state=failed", "appName=app-0&state=finished"]
_FILTERS += ["tag=common&user=rare"]
_MIB = 1 << 20
_HEADROOM = 4 * _MIB  # The server leaves this much of its cap free.

# Copies the one real row, a second apart. Sessions have a hundred queries each.
_FILL = """
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < :count),
  made AS (SELECT n, n % (:count / :rare) = 0 AS rare FROM numbers)
INSERT INTO queries SELECT start - (:count + 1 - n) * 1000000, lower(hex(randomblob(18))),
  iif(rare, 'rare', 'user-' || (n % 7)),
  iif(rare, 'ffffffff', printf('%08x', n / 100 * 2654435761 % 4294967291)) || substr(session_id, 9),
  kind, iif(rare, 'FAILED', state), iif(rare, 'rare', 'app-' || (n % 7)), duration_millis,
  tasks_done, task_millis, input_bytes, python_millis, tasks_undone, text, error, error_output,
  output, plan
FROM made CROSS JOIN (SELECT * FROM real LIMIT 1);
"""


def measure(engine: Callable[[str, list[str]], Engine]) -> list[Check]:
    short = engine("short-history", [])
    short.start()
    with short.session() as spark:
        milliseconds(short, queries.one_row(spark, queries.plus_one_udf))
    short.stop()
    draft = Path(shutil.copytree(_folder(short), short.folder / "draft"))
    _fill(_folder(short), 1_000)
    _fill(draft, 1_000_000)
    cap = _size(draft) + _HEADROOM
    long = engine("long-history", [f"hearth.queries.max-disk={cap}"])
    shutil.move(draft, _folder(long))
    short.start()
    long.start()
    pages = {
        sought: in_turns(
            *(functools.partial(_page, one, sought) for one in (long, short)), rounds=60
        )
        for sought in _FILTERS
    }
    progress(f"Pages from a million and from a thousand, in ms: {pages}")
    short.stop()
    slow, usual = max(pages.values(), key=lambda pair: pair[0] / pair[1])
    return [
        Check(
            f"A page from a million queries, with the worst of {len(_FILTERS)} filters",
            f"{slow:.1f} ms",
            f"≤ 1.5 times {usual:.1f} ms from a thousand",
            slow <= 1.5 * usual,
        ),
        *_at_the_cap(long, engine("no-history", ["hearth.queries.enabled=false"]), cap),
    ]


def _at_the_cap(long: Engine, bare: Engine, cap: int) -> list[Check]:
    bare.start()
    sizes = []
    with long.session() as ours, bare.session() as theirs:

        def read(one: Engine, _: int) -> float:
            sizes.append(_size(_folder(long)))
            spark = ours if one is long else theirs
            return milliseconds(one, queries.one_row(spark, queries.plus_one_udf))

        kept, without = in_turns(
            functools.partial(read, long), functools.partial(read, bare), rounds=500
        )
        progress(f"A small query, in ms: {kept} with the history, {without} without")
        began = time.perf_counter()
        rows = ours.table("hearth.system.queries").count()
        progress(f"SQL counted {rows:,} queries in {time.perf_counter() - began:.1f} s")
    long.stop()
    bare.stop()
    return [
        Check(
            "A one-row `@udf`, with a million queries in the history",
            f"{kept:.1f} ms",
            f"≤ 3% over {without:.1f} ms without a history",
            kept <= 1.03 * without,
        ),
        Check(
            "That history's folder meanwhile, at most",
            f"{max(sizes) / _MIB:,.1f} MiB",
            f"≤ its cap of {cap / _MIB:,.1f} MiB",
            max(sizes) <= cap,
        ),
    ]


def _folder(engine: Engine) -> Path:
    return engine.folder / "data" / "history"


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.iterdir())


def _fill(folder: Path, count: int) -> None:
    with contextlib.closing(sqlite3.connect(folder / "queries.db")) as database:
        database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA cache_size = -500000;"
            "CREATE TEMP TABLE real AS SELECT * FROM queries"
        )
        database.execute(_FILL, {"count": count, "rare": _PAGE})
        database.execute("INSERT INTO tags SELECT start, 'common' FROM queries")
        database.execute(
            "INSERT INTO tags SELECT start, 'rare' FROM queries WHERE user_id = 'rare'"
        )
        database.commit()


def _page(engine: Engine, sought: str, _: int) -> float:
    began = time.perf_counter()
    url = f"http://127.0.0.1:{engine.admin_port}/api/v1/queries?{sought}"
    with urllib.request.urlopen(url, timeout=60) as answer:
        body = answer.read()
    elapsed = time.perf_counter() - began
    if len(json.loads(body)["queries"]) != _PAGE:
        raise AssertionError(f"The page for {sought!r} is not full")
    return elapsed * 1000
