"""The errors that bad input raises."""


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
        self.errno, self.strerror, self.filename = errno, reason, path

    def __str__(self) -> str:
        return f"cannot write {self.filename}: {self.strerror}"


class HeldError(WriteError):
    """A file that Windows will not replace, since another program has it open."""


class AgentError(LudoError):
    """An agent that cannot be loaded, that raised, or that chose an illegal move."""


class FaultError(AgentError):
    """An agent that was asked, and gave no legal move. A tournament may count that and go on."""

    KINDS = ("crash", "exit", "illegal", "unreadable", "timeout")

    def __init__(self, message: str, kind: str = "crash", what: str | None = None) -> None:
        """`what` is the message without the agent's name and the position."""
        super().__init__(message or what)
        self.kind, self.what = kind, what or message

    @classmethod
    def of(cls, agent: str, kind: str, what: str, where: str) -> "FaultError":
        return cls(f"agent {agent!r} {what}, {where}", kind, what)
