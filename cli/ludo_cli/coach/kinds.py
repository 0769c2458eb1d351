"""What a decision turns on: for the statistics, and so that puzzles are not all alike."""

from enum import StrEnum

from ludo_env.engine.board import LAST
from ludo_env.engine.moves import Story


class Kind(StrEnum):
    """Saved games' summaries hold these, so a change needs a new `summaries.VERSION`."""

    CAPTURE = "captures"
    COMING_OUT = "bringing pawns out"
    BLOCK = "blocks"
    SAFETY = "keeping out of reach"
    COLUMN = "the home column"
    RACE = "which pawn to advance"


def _effects(told: Story) -> dict[Kind, object]:
    """What a move does, by kind. For blocks and danger it is the net change: 1, 0 or -1."""
    move = told.move
    return {
        Kind.CAPTURE: told.victims,
        Kind.COMING_OUT: move.comes_out,
        Kind.BLOCK: told.forms_block - told.breaks_block,
        Kind.SAFETY: move.lands_in_danger - move.starts_in_danger,
        Kind.COLUMN: move.target > LAST,
    }


def kind_of(one: Story, other: Story) -> Kind:
    """The first thing in which two moves differ."""
    ones = _effects(one)
    others = _effects(other)
    return next((kind for kind in ones if ones[kind] != others[kind]), Kind.RACE)
