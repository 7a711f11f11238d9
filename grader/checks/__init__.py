"""The kinds of check that a rubric can hold. Each is defined and marked in one place.

To add a kind, subclass `base.BaseCheck` and list the subclass in `grader.checks.kinds`. Every command reads
rubrics, so this package imports no heavy library, and imports the layers above it only for their types.
"""
