"""The environments, as PettingZoo, Gymnasium and a batch show them."""
