"""Finding the line of a user's code that an error came from."""

import sysconfig
import traceback

OURS = ("ludo_env.", "ludo_agents.", "ludo_train.")


def described(error: BaseException) -> str:
    """An error, with the last file and line on its way that are neither ours nor a library's."""
    libraries = ("<", *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")))
    places = [
        f" ({frame.f_code.co_filename}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_globals.get("__name__", "").startswith(OURS)
        and not frame.f_code.co_filename.startswith(libraries)
    ]
    return f"{type(error).__name__}: {error}{''.join(places[-1:])}"
