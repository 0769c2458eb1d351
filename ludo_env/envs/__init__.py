"""Observations, rewards and the environments."""
