"""Plumbing that knows nothing of Ludo."""
