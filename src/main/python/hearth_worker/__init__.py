"""The Python side of Hearth's worker pool. docs/internals/workers.md describes the processes."""
