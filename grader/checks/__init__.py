"""One function for each kind of check. docs/architecture.md says how to add a kind."""
