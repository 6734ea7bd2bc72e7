"""The Python side of Hearth's worker pool. docs/workers.md describes the processes."""
