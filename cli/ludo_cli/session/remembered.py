"""Reading the small JSON files in the data folder, which people also edit by hand."""

import json
from collections.abc import Collection
from pathlib import Path

from ludo_env import LudoError
from ludo_env.support.checks import brief, one_of
from ludo_env.support.files import read_text
from ludo_env.support.formats import Fields, Format


def _parsed(path: Path) -> object:
    try:
        text = read_text(path)
        return json.loads(text)
    except json.JSONDecodeError as error:
        before = text[: error.pos + 1].rstrip("]}").rstrip()
        if before.endswith(","):
            raise LudoError(f"line {len(before.splitlines())} has a comma too many") from None
        raise LudoError(f"line {error.lineno} is not JSON ({error.msg})") from None
    except (RecursionError, ValueError) as error:  # too deep, too many digits, or not text
        raise LudoError(str(error)) from None


def _take_version(stored: Fields) -> object:
    """Remove the version from the fields, however its key is spelt. None if there is none."""
    for key in stored:
        if key.strip().lower() == "version":
            return stored.pop(key)
    return None


def read(path: Path, kind: Format, keys: Collection[str]) -> Fields:
    """Its fields, under the `keys` that they spell. A `LudoError` says what is wrong."""
    stored = _parsed(path)
    if not isinstance(stored, dict):
        raise LudoError(f"it must hold an object in braces, not {brief(stored)}")
    version = _take_version(stored)
    stored = kind.upgraded(stored, kind.version if version is None else version, source="it")
    return {one_of(key, "key", keys): value for key, value in stored.items()}


def unused(path: Path, why: Exception, what: str) -> str:
    return f"{path} is not used ({why}). Mend or delete it to have {what} remembered."
