"""A game in progress, with its players, its save and the preferences."""
