"""What stands around the board, and the sound."""
