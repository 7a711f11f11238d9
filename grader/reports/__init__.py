"""Pages, tables and files, each a function of typed results."""
