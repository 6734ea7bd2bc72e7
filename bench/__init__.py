"""Measures what Python adds to a query on Hearth, stock Spark and Sail. See docs/performance.md."""
