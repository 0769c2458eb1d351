"""The rules, and everything that needs only the rules."""
