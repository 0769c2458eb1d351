"""The quickest agent that a user could write, for `speed.py` and `release.py`."""

from typing import Any


def act(seen: dict[str, Any]) -> Any:
    return seen["action_mask"].argmax()
