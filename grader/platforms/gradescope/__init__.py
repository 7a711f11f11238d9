"""Gradescope: its export of submissions, and the autograder that runs there."""
