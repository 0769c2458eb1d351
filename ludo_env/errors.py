"""The errors that bad input raises."""


class LudoError(ValueError):
    """Bad input of any kind. The message names the cause, and nothing was changed."""


class PositionError(LudoError):
    """A position that cannot occur, or text that is no position."""


class IllegalMoveError(LudoError):
    """A move that the rules do not allow."""


class FileError(LudoError):
    """A file that is missing, damaged, of another kind or from a newer release."""


class AgentError(LudoError):
    """An agent that cannot be loaded, that raised, or that chose an illegal move."""
