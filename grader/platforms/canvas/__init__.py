"""Canvas: the files that it exports, and its API."""
