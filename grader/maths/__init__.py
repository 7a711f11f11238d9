"""Pure functions on plain arrays."""
