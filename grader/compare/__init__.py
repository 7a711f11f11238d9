"""Whether a model is the reference, and if not, where it differs."""
