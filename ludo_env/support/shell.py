"""Commands as one line of text, quoted as the user's shell would. No shell is ever run."""

import re
import shlex
import sys


def _for_windows(word: str) -> str:
    """cmd knows only double quotes, and PowerShell reads a bare comma as a list."""
    return word if re.fullmatch(r"[\w./\\:=+-]+", word) else f'"{word}"'


def command_line(*words: object) -> str:
    quote = _for_windows if sys.platform == "win32" else shlex.quote
    return " ".join(quote(str(word)) for word in words)


def words_of(line: str) -> list[str]:
    """The inverse of `command_line`. On Windows, a backslash or an apostrophe is part of a path."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if sys.platform == "win32":
        lexer.escape = ""
        lexer.quotes = '"'
    return list(lexer)
