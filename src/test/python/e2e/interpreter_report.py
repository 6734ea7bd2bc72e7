"""What a function can see of how its interpreter started. It runs in workers and by itself."""

import ctypes
import importlib.util
import json
import locale
import os
import signal
import ssl
import sys
import tempfile
import time
import urllib.request


def loads(library):
    try:
        return bool(ctypes.CDLL(library))
    except OSError:
        return False


def report(names):
    import numpy
    import pandas
    import pyarrow

    libc = ctypes.CDLL(None)
    libc.getenv.restype = ctypes.c_char_p
    # A worker's PYTHONPATH begins with Spark's own entries.
    exact = [name for name in names if name != "PYTHONPATH"]
    return {
        "variables": {name: os.environ.get(name) for name in exact},
        "variables in C": {name: repr(libc.getenv(name.encode())) for name in exact},
        "time zone": [time.tzname, str(pandas.Timestamp.fromtimestamp(0))],
        "locale": [locale.setlocale(locale.LC_CTYPE), sys.getfilesystemencoding()],
        "flags": str(sys.flags),
        "library": loads("libsession.so"),
        "module": importlib.util.find_spec("session_module") is not None,
        "customised": getattr(sys, "customised", None),
        "hash": hash("text") if "PYTHONHASHSEED" in names else None,
        "temporary folder": tempfile.gettempdir(),
        "home": os.path.expanduser("~"),
        "threads": pyarrow.io_thread_count(),
        "allocator": pyarrow.default_memory_pool().backend_name,
        "copy on write": pandas.options.mode.copy_on_write,
        "floating point errors": numpy.geterr(),
        "proxies": urllib.request.getproxies(),
        "authorities": ssl.get_default_verify_paths().cafile,
        "signals": [str(signal.getsignal(number)) for number in range(1, 32)],
        "blocked signals": sorted(signal.pthread_sigmask(signal.SIG_BLOCK, [])),
        "input": sys.stdin.read(),
    }


if __name__ == "__main__":
    print(json.dumps(report(sys.argv[1:])))
