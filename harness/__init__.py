"""Synthetic answers, classes and published figures to hold the grader against.

The tests run a small part of each, and the benchmarks run them whole. The grader itself uses none of this.
"""
