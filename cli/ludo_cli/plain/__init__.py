"""The game and the puzzles line by line, for any terminal, for pipes and for screen readers."""
