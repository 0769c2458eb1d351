"""Many positions as arrays: `States`, and the observations that it gives and reads."""
