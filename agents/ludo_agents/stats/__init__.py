"""Intervals, ratings and verdicts. Numbers go in, and no game is played here."""
