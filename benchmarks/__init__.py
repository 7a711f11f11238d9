"""Measurements of the grader. Run each from the repository as `python -m benchmarks.NAME`."""
