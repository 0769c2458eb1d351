"""What our networks are told about a position."""
