"""Judging positions: features, the network, and search."""
