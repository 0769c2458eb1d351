"""The one step behind every environment, with its options and rewards."""
