"""The errors that bad input raises."""

from typing import Any


class LudoError(ValueError):
    """Bad input of any kind. The message names the cause, and nothing was changed."""


class PositionError(LudoError):
    """A position that cannot occur, or text that is no position."""


class IllegalMoveError(LudoError):
    """A move that the rules do not allow."""


class FileError(LudoError):
    """A file that is missing, damaged, of another kind or from a newer release."""


class WriteError(FileError, OSError):
    """A file that could not be written. It is an `OSError` too, and made like one."""

    def __init__(self, errno: int | None, reason: str | None, path: str) -> None:
        super().__init__(errno, reason, path)
        self.errno = errno
        self.strerror = reason
        self.filename = path

    def __str__(self) -> str:
        return f"cannot write {self.filename}: {self.strerror}"


class HeldError(WriteError):
    """A file that Windows will not replace, since another program has it open."""


class AgentError(LudoError):
    """An agent that cannot be loaded, that raised, or that chose an illegal move."""


class FaultError(AgentError):
    """An agent that was asked, and gave no legal move. A tournament may count that and go on."""

    KINDS = ("crash", "exit", "illegal", "unreadable", "timeout")

    def __init__(self, what: str, kind: str = "crash", answered: list[Any] | None = None) -> None:
        """`what` says what the agent did, as in "ended with status 1".

        `answered` has its answers to the rows of a batch before the one that met the fault.
        It is None where the whole batch failed, and nothing shows which row was the cause.
        """
        super().__init__(what)
        self.what = what
        self.kind = kind
        self.answered = answered

    def worded(self, message: str) -> "FaultError":
        """With the message for a user, which also names the agent and the position."""
        self.args = (message,)
        return self


class RequestError(AgentError):
    """A `respond` that raised or gave no texts. That is no move of the model's, and no fault."""
