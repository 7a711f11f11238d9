"""One module a platform. Each has `uploads(entries)`, which picks its own from the top of a download."""
