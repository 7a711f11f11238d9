"""Right and wrong forms of every model in examples/gallery."""
