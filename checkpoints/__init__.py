"""The shipped weights, each with its recipe and the record of how it was made."""
