"""Tests against a standalone cluster. This runs them all:

.venv/bin/python -m pytest src/test/python/e2e/cluster
"""
