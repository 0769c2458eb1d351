"""Our own players, and what every agent has in common."""
