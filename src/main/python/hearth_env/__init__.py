"""Builds sessions' environments with uv, for the JVM's BuildTool."""


class BuildError(Exception):
    """Its message says all that the session's user needs."""
