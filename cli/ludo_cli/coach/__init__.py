"""Hints, reviews and words for moves."""
