"""What a run is told to do: its settings, a recipe of several runs, and the games to play."""
