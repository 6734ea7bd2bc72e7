"""Runs PySpark's doctests as a confined user, and those that fail again as a trusted one.

The arguments are the two URLs. Prints JSON: how many ran, and the output of each that failed only
for the confined user.
"""

import doctest
import importlib
import json
import os
import signal
import sys
import tempfile

from pyspark.sql import SparkSession

MODULES = """
    catalog column conf dataframe group merge observation readwriter tvf udf udtf window
    functions.builtin pandas.group_ops pandas.map_ops streaming.query streaming.readwriter
"""
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE | doctest.IGNORE_EXCEPTION_DETAIL


def failure_of(test, spark):
    output = []
    names = test.globs
    test.globs = {**names, "spark": spark}
    signal.alarm(60)
    doctest.DocTestRunner(optionflags=FLAGS, verbose=False).run(test, out=output.append)
    signal.alarm(0)
    test.globs = names
    for query in spark.streams.active:
        query.stop()
    return "".join(output)


def main(confined, trusted):
    signal.signal(signal.SIGALRM, lambda *_: sys.exit("It took too long."))
    os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
    tempfile.tempdir = os.getcwd()
    modules = [importlib.import_module(f"pyspark.sql.{name}") for name in MODULES.split()]
    tests = [test for one in modules for test in doctest.DocTestFinder().find(one) if test.examples]

    spark = SparkSession.builder.remote(confined).create()
    failed = [(test, output) for test in tests if (output := failure_of(test, spark))]
    spark.stop()
    spark = SparkSession.builder.remote(trusted).create()
    only_confined = {test.name: output for test, output in failed if not failure_of(test, spark)}
    spark.stop()
    print(json.dumps({"ran": len(tests), "failed": len(failed), "only confined": only_confined}))


if __name__ == "__main__":
    main(*sys.argv[1:])
