"""Finding the part of a user's code that an error came from."""

import sysconfig
import traceback
from types import FrameType

OUR_PACKAGES = ("ludo_env.", "ludo_host.", "ludo_agents.", "ludo_train.")


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(OUR_PACKAGES)


def described(error: BaseException) -> str:
    """An error, with the last file and line on its way that are neither ours nor a library's."""
    libraries = ("<", *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")))
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if not _is_ours(frame) and not frame.f_code.co_filename.startswith(libraries):
            place = f" ({frame.f_code.co_filename}, line {line})"
    return f"{type(error).__name__}: {error}{place}"


def users_traceback(error: BaseException) -> str:
    """As Python prints it, from where our code called theirs."""
    first = error.__traceback__
    while first and _is_ours(first.tb_frame):
        first = first.tb_next
    return "".join(traceback.format_exception(type(error), error, first))
