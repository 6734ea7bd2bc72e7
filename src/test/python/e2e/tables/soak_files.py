"""What the soak sees of the data folder: the records of commits, and files that belong nowhere."""

import contextlib
import os
import re
import time
from pathlib import Path
from urllib.parse import unquote, urlparse

import psutil
from harness import eventually


def records(server):
    """Each change has one: `.staged` while its tasks run, then `.undo`, then `.redo`."""
    with contextlib.suppress(FileNotFoundError):
        return sorted(os.listdir(server.data_dir / "commits"))
    return []


def freeze_at_record(server, suffix, random, give_up):
    """Stops the JVM while a record with the suffix exists. Returns without if `give_up()` says so.

    A commit may end between the look and the signal. The JVM then goes on to the next one.
    """

    def present():
        return any(name.endswith(suffix) for name in records(server))

    jvm = psutil.Process(server.pid)
    while not give_up():
        if present():
            # Or every kill would fall on the first step of its phase.
            time.sleep(random.choice((0, random.uniform(0, 0.005), random.uniform(0, 0.05))))
            jvm.suspend()
            eventually(lambda: jvm.status() == psutil.STATUS_STOPPED, 10)
            if present():
                return
            jvm.resume()
        time.sleep(0.0005)  # A commit is over long before `eventually` would look again.


def strays(server, input_files):
    """What lies in the warehouse or among the records, and is no part of a live table.

    `input_files` has the URLs of each live table's files, by its name.
    """
    warehouse = server.data_dir / "warehouse"
    listed = {Path(unquote(urlparse(url).path)) for urls in input_files.values() for url in urls}

    def belongs(path):
        table, *below = path.relative_to(warehouse).parts
        if table not in input_files:
            return False
        if path.is_dir():
            return not below or (len(below) == 1 and re.fullmatch(r"p=\d", path.name))
        if checksum := re.fullmatch(r"\.(.+)\.crc", path.name):
            path = path.with_name(checksum[1])
        return path.exists() and (
            path.name == "_SUCCESS" or (path.name.startswith("part-") and path in listed)
        )

    # Unlike rglob, os.walk does not fail on a folder that is deleted meanwhile.
    found = [Path(top, name) for top, *names in os.walk(warehouse) for name in sum(names, [])]
    return [
        *sorted(str(path.relative_to(server.data_dir)) for path in found if not belongs(path)),
        *(f"commits/{name}" for name in records(server)),
    ]
