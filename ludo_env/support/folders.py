"""Where the user's games, preferences and solved tables are kept."""

import os
from pathlib import Path

import platformdirs

APPLICATION = "ludo-env"


def data_folder() -> Path:
    chosen = os.path.expanduser(os.environ.get("LUDO_HOME", ""))  # noqa: PTH111 - it never raises
    return Path(chosen) if chosen else platformdirs.user_data_path(APPLICATION)


def cache_folder() -> Path:
    if os.environ.get("LUDO_HOME"):
        return data_folder() / "cache"
    return platformdirs.user_cache_path(APPLICATION)
