"""The checks of input that every package shares."""

import difflib
import functools
import inspect
import operator
import re
from collections.abc import Collection
from typing import Any, cast

import numpy as np

from ludo_env.errors import LudoError
from ludo_env.support.jit import Array, F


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
    if type(value) is np.int64:
        number = int(value)
    elif type(value) is not int:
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
    if type(value) is bool:
        return value
    if isinstance(value, str) or getattr(value, "ndim", False) or value not in (True, False):
        raise LudoError(f"{what} must be True or False, not {brief(value)}")
    return bool(value)


def unknown(what: str, name: object, known: Collection[str]) -> str:
    """The message for a name that is not known, with the nearest one that is."""
    near = difflib.get_close_matches(name.lower()[:80], known, 1) if isinstance(name, str) else []
    hint = f"did you mean {near[0]!r}?" if near else f"choose from {', '.join(known)}"
    return f"unknown {what} {brief(name)}: {hint}"


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())


def one_of(name: object, what: str, known: Collection[str]) -> str:
    """The known name that `name` spells, whatever its case, spaces, hyphens and underscores."""
    if isinstance(name, str):
        for candidate in [name] if name in known else known:  # two may differ only in a hyphen
            if _plain(candidate) == _plain(name):
                return candidate
    raise LudoError(unknown(what, name, known))


def typed(text: object, what: str, limit: int, error: type[LudoError] = LudoError) -> str:
    """Text from a user, without the byte-order mark that `open` leaves on a Windows file."""
    if not isinstance(text, str) or len(text) > limit:
        raise error(f"{what} must be text of at most {limit:,} characters, not {brief(text)}")
    return text.removeprefix("\ufeff")


def known_keywords(function: F) -> F:
    """Answer a misspelt keyword with our own error, and the keyword that is nearest."""
    names = [name for name in inspect.signature(function).parameters if name != "self"]

    @functools.wraps(function)
    def checked(*args: Any, **keywords: Any) -> Any:
        for name in keywords.keys() - set(names):
            raise LudoError(unknown("option", name, names))
        return function(*args, **keywords)

    return cast(F, checked)


def harmless(text: object) -> str:
    """Text with its control characters spelled out, so that no terminal obeys them."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))


def _is_tensor(value: Any) -> bool:
    return hasattr(value, "detach")  # asking PyTorch would import it


def as_array(values: Any, what: str, error: type[LudoError] = LudoError) -> Array:
    """Every array from a user comes through here.

    It may be a list, an array, a tensor on any device and with or without a gradient, or a list of
    such tensors.
    """
    try:
        if _is_tensor(values):
            values = values.detach().cpu().to_dense()
            if values.is_floating_point() and values.itemsize < 4:  # NumPy has no bfloat16
                values = values.float()
        elif isinstance(values, list | tuple) and any(map(_is_tensor, values)):
            values = [as_array(item, what, error) for item in values]
        return np.asarray(values)
    except (RuntimeError, TypeError, ValueError):
        raise error(f"expected an array of {what}, not {brief(values)}") from None


def integers(values: Any, what: str, error: type[LudoError] = LudoError) -> Array:
    """Like `as_array`, for whole numbers. They keep their type, since a cast could wrap them."""
    given = values if type(values) is np.ndarray else as_array(values, what, error)
    if isinstance(values, list | tuple) and not {bool, np.bool_}.isdisjoint(map(type, values)):
        raise error(f"{what} must be integers, not bool")
    if given.dtype.kind not in "iu" and given.size:
        raise error(f"{what} must be integers, not {given.dtype}")
    return given
