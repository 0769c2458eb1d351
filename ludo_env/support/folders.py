"""Where the user's games, preferences and solved tables are kept."""

import os
from pathlib import Path

import platformdirs

APPLICATION = "ludo-env"


def data_folder() -> Path:
    chosen = os.environ.get("LUDO_HOME")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path(APPLICATION)


def cache_folder() -> Path:
    if os.environ.get("LUDO_HOME"):
        return data_folder() / "cache"
    return platformdirs.user_cache_path(APPLICATION)
