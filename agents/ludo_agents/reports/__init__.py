"""Results in words and tables, the same for the command line and for notebooks."""
