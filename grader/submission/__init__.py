"""What students hand in, read as text. Nothing here runs it."""
