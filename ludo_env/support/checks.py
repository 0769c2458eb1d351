"""The checks of input that every package shares."""

import difflib
import operator
from collections.abc import Collection
from typing import Any

from ludo_env.errors import LudoError


def brief(value: object, limit: int = 60) -> str:
    """A value as a message quotes it: escaped, on one line, and short."""
    try:
        text = " ".join(repr(value).split())
    except ValueError:  # an integer of thousands of digits
        return "a huge number"
    return text if len(text) <= limit else text[: limit - 3] + "..."


def integer(
    value: Any, what: str, low: int, high: int | None = None, error: type[LudoError] = LudoError
) -> int:
    """A Python, NumPy or PyTorch integer within the bounds, as an `int`."""
    number: int | None = value
    if type(value) is not int:
        truth = isinstance(value, bool) or "bool" in str(getattr(value, "dtype", ""))
        dimensions = getattr(value, "ndim", 0)
        try:
            number = None if truth or dimensions else operator.index(value)
        except TypeError:
            number = None
    if number is None or number < low or (high is not None and number > high):
        bounds = f"of {low} or more" if high is None else f"from {low} to {high}"
        raise error(f"{what} must be a whole number {bounds}, not {brief(value)}")
    return number


def flag(value: object, what: str) -> bool:
    """A true or false, where a string such as "no" would pass for true."""
    if isinstance(value, str) or value not in (True, False):
        raise LudoError(f"{what} must be True or False, not {brief(value)}")
    return bool(value)


def unknown(what: str, name: object, known: Collection[str]) -> str:
    """The message for a name that is not known, with the nearest one that is."""
    near = difflib.get_close_matches(name.lower()[:80], known, 1) if isinstance(name, str) else []
    hint = f"did you mean {near[0]!r}?" if near else f"choose from {', '.join(known)}"
    return f"unknown {what} {brief(name)}: {hint}"


def one_of(name: object, what: str, known: Collection[str]) -> str:
    """The known name that `name` spells, in any case and with stray spaces."""
    if isinstance(name, str) and (clean := name.strip().lower()) in known:
        return clean
    raise LudoError(unknown(what, name, known))
