"""Tells the JVM where this interpreter and its PySpark are.

The first argument is a folder to fill with links to the pyspark and py4j packages. At the front of
PYTHONPATH it keeps a session's modules from shadowing them, without also putting the rest of
site-packages ahead of the session's. The second is the file that receives the answer.
"""

import glob
import importlib.util
import os
import sys


def main() -> None:
    links, answer = sys.argv[1:]
    if spark_home := os.environ.get("SPARK_HOME"):
        sys.path += sorted(glob.glob(os.path.join(glob.escape(spark_home), "python/lib/*.zip")))

    archives = []
    for package in ("pyspark", "py4j"):
        spec = importlib.util.find_spec(package)
        if spec is None or spec.origin is None:
            sys.exit(f"{package} is not installed")
        folder = os.path.dirname(os.path.abspath(spec.origin))
        if os.path.isdir(folder):
            os.symlink(folder, os.path.join(links, package))
        else:
            archives.append(os.path.dirname(folder))

    with open(answer, "w", encoding="utf-8") as out:
        out.write("\n".join([sys.executable, *archives]))


if __name__ == "__main__":
    main()
