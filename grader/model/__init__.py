"""A model as data: its variables, their supports, and the tape that evaluates them."""
