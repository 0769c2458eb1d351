"""Swift's kind of network: rows of a table for pairs of pawns, and no features to compute."""
