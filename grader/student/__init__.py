"""A student's own checks: in a terminal, a notebook, pytest or an autograder."""
