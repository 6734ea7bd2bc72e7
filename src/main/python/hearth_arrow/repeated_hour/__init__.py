"""Keeps a timestamp's instant, or fails, when DST ends and an hour repeats.

PySpark hands functions local times without a zone, so 01:30 stands for two instants that night.
This package calls them the first and the second pass, which `datetime` calls folds 0 and 1.
"""
