"""Where the engine's objects find their pictures. `ludo_env` plugs the drawing code in."""

from collections.abc import Callable

png: Callable[..., bytes]  # of positions, each with its rules and die, and of their titles
gif: Callable[..., bytes]  # of rules, positions with their dice, and the milliseconds of a frame
