"""Right and wrong versions of every reference model, generated from a seed."""
