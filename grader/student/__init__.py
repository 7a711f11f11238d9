"""A student's own checks: in a terminal, a notebook or pytest."""
