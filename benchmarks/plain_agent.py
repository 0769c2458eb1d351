"""The quickest agents that a user could write, for `speed.py` and `release.py`."""

import json
import sys
from typing import Any


def act(seen: dict[str, Any]) -> Any:
    return seen["action_mask"].argmax()


class Batched:
    batched = True

    def act(self, seen: dict[str, Any]) -> Any:
        return seen["action_mask"].argmax(axis=1)


class Race:
    def values(self, states: Any) -> Any:
        return (states.pawns + 1).sum(axis=2) / 228


def ponder(seen: dict[str, Any]) -> Any:
    """The same, after a third of a millisecond or so of pure Python."""
    sum(number * number for number in range(10_000))
    return act(seen)


if __name__ == "__main__":  # as a program
    for line in sys.stdin:
        question = json.loads(line)
        pawn = question["legal"][0]
        answer = pawn if "--bare" in sys.argv else {"id": question["id"], "pawn": pawn}
        print(json.dumps(answer), flush=True)
