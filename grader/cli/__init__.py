"""The `grade` command. Commands parse options and call the library."""
