"""Grades right and wrong forms of every model in examples/gallery: `python -m benchmarks.gallery`."""
