"""Starting, confining and talking to the process that runs student code."""
