"""The quickest agent that a user could write, for `speed.py` and `release.py`."""

import json
import sys
from typing import Any


def act(seen: dict[str, Any]) -> Any:
    return seen["action_mask"].argmax()


def ponder(seen: dict[str, Any]) -> Any:
    """The same, after a third of a millisecond or so of pure Python."""
    sum(number * number for number in range(10_000))
    return act(seen)


if __name__ == "__main__":  # as a program
    for line in sys.stdin:
        print(json.loads(line)["legal"][0], flush=True)
