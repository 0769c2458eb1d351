"""The `ludo` command and the terminal game. It has no Python API."""

__all__: list[str] = []
