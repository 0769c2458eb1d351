"""What `render()` does in every environment, and the engine's pictures. Pillow loads late."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from ludo_env.drawing.text import LEGEND, board_text, status_line
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Rules


def render(mode: str | None, rules: Rules, position: Position, die: int | None) -> Any:
    if mode is None:
        warnings.warn("render() draws nothing without a render_mode", stacklevel=3)
        return None
    if mode == "rgb_array":
        from ludo_env.drawing import picture

        return np.array(picture.draw(position, rules, die))
    text = f"{board_text(position, rules)}\n{LEGEND}\n{status_line(position, die)}\n"
    if mode == "ansi":
        return text
    print(text)
    return None


def png(
    boards: Sequence[tuple[Position, Rules | None, int | None]], titles: Sequence[str] = ()
) -> bytes:
    """For a notebook, where the pawns have the numbers that Python gives them."""
    from ludo_env.drawing import picture

    return picture.png([picture.draw(*board, first=0) for board in boards], titles)


def gif(rules: Rules, frames: list[tuple[Position, int | None]], milliseconds: int) -> bytes:
    """Each frame is a position and its die, and is shown for so many milliseconds."""
    from ludo_env.drawing import picture

    images = (picture.draw(position, rules, die) for position, die in frames)
    return picture.gif(images, milliseconds)
