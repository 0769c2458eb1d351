"""Commands that we suggest, written so that they can be pasted into the user's shell."""

import re
import shlex
import sys


def _for_windows(word: str) -> str:
    """cmd knows only double quotes, and PowerShell reads a bare comma as a list."""
    return word if re.fullmatch(r"[\w./\\:=+-]+", word) else f'"{word}"'


def command_line(*words: object) -> str:
    quote = _for_windows if sys.platform == "win32" else shlex.quote
    return " ".join(quote(str(word)) for word in words)
