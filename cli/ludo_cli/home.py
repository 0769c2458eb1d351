"""Where the game keeps its files."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    chosen = os.environ.get("LUDO_HOME")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("ludo-env")
