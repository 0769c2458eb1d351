"""A run from outside: its folder and checkpoints, its stages, the checks before it, its log."""
