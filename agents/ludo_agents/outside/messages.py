"""What an agent says besides its answers: prints, warnings and the errors of its crashes."""

import re
import sys
from contextlib import suppress
from typing import Any

from ludo_env.support import compile_time
from ludo_env.support.checks import harmless

SHOWN_BYTES = 1 << 16  # of one agent's messages, on our own standard error
LOG_BYTES = 1 << 20  # in its log
CUT = "\n(The rest of this agent's messages is left out.)\n"
MAX_LINE = 4096  # bytes that wait for their line's end
REMEMBERED = 1 << 15  # characters of a process's latest messages, in which to look for its error
_COLOR = re.compile(r"\x1b\[[0-9;]*m")
_NAMES_AN_ERROR = re.compile(r"error|exception|panic|fatal|assert", re.IGNORECASE)


class Messages:
    """Where one agent's messages go, up to a bound. These go to our own standard error."""

    def __init__(self, room: int = SHOWN_BYTES) -> None:
        self._room = room  # bytes
        self._tracebacks: set[str] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        return Messages, ()  # a copy may be in another process, or on another machine

    def add(self, text: str) -> None:
        if self._room <= 0 or not text:
            return
        lines = text.replace("\r\n", "\n").split("\n")
        data = "\n".join(harmless(line.expandtabs()) for line in lines).encode()
        kept = data[: self._room].decode(errors="ignore")
        self._room -= len(data)
        self.write(kept if self._room > 0 else kept + CUT)

    def add_traceback(self, text: str) -> None:
        """One mistake may raise a thousand times, and is shown once."""
        if self._room > 0 and text not in self._tracebacks:
            self._tracebacks.add(text)
            self.add(text)

    def write(self, text: str) -> None:
        with suppress(OSError, ValueError):  # the terminal may be gone
            print(text, end="", file=sys.stderr, flush=True)


class ErrorOutput:
    """Reads the standard error of one process."""

    def __init__(self) -> None:
        self.is_compiling = False  # whether our own compiler is at work in that process
        self._latest = ""
        self._unfinished = b""

    def read(self, data: bytes) -> str:
        """The text of the lines that these bytes finish. No bytes mean the end."""
        is_end = not data
        data = self._unfinished + data
        end = data.rfind(b"\n") + 1
        if is_end or len(data) - end > MAX_LINE:
            end = len(data)
        lines = data[:end]
        self._unfinished = data[end:]
        text = _COLOR.sub("", self._without_marks(lines).decode(errors="replace"))
        self._latest = (self._latest + text)[-REMEMBERED:]
        return text

    def _without_marks(self, lines: bytes) -> bytes:
        lines = lines.replace(b"\r\n", b"\n")
        begins = lines.rfind(compile_time.BEGINS)
        ends = lines.rfind(compile_time.ENDS)
        if begins == ends:
            return lines
        self.is_compiling = begins > ends
        # Whoever times this process is kept waiting too.
        compile_time.mark(compile_time.BEGINS if self.is_compiling else compile_time.ENDS)
        return lines.replace(compile_time.BEGINS, b"").replace(compile_time.ENDS, b"")

    def last_error(self) -> str:
        """What it said as it crashed, on one line. Most languages indent their stack traces."""
        lines = [line[:200] for line in self._latest.splitlines() if line[:1].strip()]
        naming = [number for number, line in enumerate(lines) if _NAMES_AN_ERROR.search(line)]
        if not naming:
            return " | ".join(lines[-3:])
        error, *later = lines[naming[-1] :]
        return " | ".join([error, *later[-2:]])
