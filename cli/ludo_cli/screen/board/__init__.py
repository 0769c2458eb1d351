"""The board: from a scene to characters, and from a click to a pawn."""
