"""PySpark logs each error with the JVM's stack, which buries a report among expected errors."""

from pyspark.logger import PySparkLogger


def silence_client_errors(monkeypatch):
    for name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
        monkeypatch.setattr(PySparkLogger.getLogger(name), "disabled", True)
