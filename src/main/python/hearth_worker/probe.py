"""Checks that this interpreter can run workers, and tells the JVM where it and its PySpark are.

The first argument is the folder of Hearth's modules, which gets links to the pyspark and py4j
packages. At the front of PYTHONPATH it keeps a session's modules from shadowing them, without also
putting the rest of site-packages ahead of the session's. The second is the file that receives the
answer, and the third is the engine's version. An answer of one line says what is wrong.

A second file, beside the answer, says why this machine cannot confine workers, or has an empty
line. Its other lines are what confined workers may read.
"""

import glob
import importlib
import importlib.machinery
import importlib.util
import os
import platform
import sys


def probe(modules: str, engine: str) -> list[str]:
    if spark_home := os.environ.get("SPARK_HOME"):
        sys.path += sorted(glob.glob(os.path.join(glob.escape(spark_home), "python/lib/*.zip")))
    remedy = f"Run: {sys.executable} -m pip install 'pyspark[connect]=={engine}'"
    pyspark, py4j = _folder_of("pyspark"), _folder_of("py4j")
    found = f"PySpark {_version_in(pyspark)}" if pyspark else "no PySpark"
    if not pyspark or found != f"PySpark {engine}":
        return [f"has {found}, but the engine is Spark {engine}. {remedy}"]
    if not py4j:
        return [f"has PySpark without py4j. {remedy}"]
    sys.path.insert(0, modules)
    if changed := importlib.import_module("hearth_worker.inventory").mismatches(pyspark):
        return [f"has a PySpark that was changed. {changed[0]} Install it again."]

    archives = []
    for folder in (pyspark, py4j):
        if os.path.isdir(folder):
            os.symlink(folder, os.path.join(modules, os.path.basename(folder)))
        else:
            archives.append(os.path.dirname(folder))
    return [sys.executable, platform.python_version(), *archives]


def _folder_of(package: str) -> str | None:
    spec = importlib.util.find_spec(package)
    return os.path.dirname(os.path.abspath(spec.origin)) if spec and spec.origin else None


def _version_in(pyspark: str) -> str:
    """Importing all of PySpark would add a second to the start."""
    spec = importlib.machinery.PathFinder.find_spec("version", [pyspark])
    if spec is None or spec.loader is None:
        return str(importlib.import_module("pyspark").__version__)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return str(module.__version__)


if __name__ == "__main__":
    lines = probe(sys.argv[1], sys.argv[3])
    with open(sys.argv[2], "w", encoding="utf-8") as answer:
        answer.write("\n".join(lines))
    if len(lines) > 1:
        confinement = importlib.import_module("hearth_worker.confinement")
        with open(sys.argv[2] + ".confinement", "w", encoding="utf-8") as answer:
            answer.write("\n".join([confinement.problem(), *confinement.places.readable()]))
