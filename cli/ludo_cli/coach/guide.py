"""The game explained: its levels, its presets, and how to play it well."""

from enum import StrEnum
from typing import NamedTuple

from ludo_cli.session.lineup import HUMAN, MATCH
from ludo_env import Rules
from ludo_env.engine.board import HOME, LAST, STAR, YARD

LEVELS = {
    HUMAN: "A person at this keyboard.",
    MATCH: "Follows your skill from game to game. A beginner starts low.",
    "easy": "Skill 0. Often stops in danger, and overlooks plain captures.",
    "normal": "Skill 40. Takes the captures that it sees, and leaves an opening now and then.",
    "skill:70": "Sound, but now and then it misses a pawn behind it.",
    "hard": "Skill 100 and more. Keeps out of danger, and seldom lets a capture go.",
}
PRESETS = {
    "classic": "Blocks, and no safe squares: the most captures.",
    "star": "Blocks and safe stars. A capture or a homecoming rolls again.",
    "open": "Safe stars and no blocks. A capture rolls again.",
}
ON_THE_TRACK = 17  # the progress of a square with no mark


class Place(NamedTuple):
    """A part of the board."""

    name: str
    meaning: str
    progress: int  # of a red pawn that stands there
    sign: str  # on the board in ASCII


def places(rules: Rules) -> list[Place]:
    """In the order of a pawn's way."""
    safe = [Place("Safe square", "no capture on a star.", STAR, "*")] if rules.safe_squares else []
    return [
        Place("Yard", "pawns wait here to come out.", YARD, "::::"),
        Place("Start", "where they come out.", 0, "> v < ^"),
        *safe,
        Place("Track", "all go round it clockwise.", ON_THE_TRACK, "."),
        Place("Column", "only its colour may enter.", LAST + 3, "r b g y"),
        Place("Home", "bring every pawn here to win.", HOME, "HOME"),
    ]


class Principle(StrEnum):
    """As on the strategy page."""

    COME_OUT = "Bring pawns out early, so that every roll gives you a choice."
    CAPTURE = "Take a capture when you can."
    REACH = "Do not stop one to six squares ahead of an opponent."
    STAR = "Rest on stars and start squares."
    BLOCK = "Build blocks when they come cheaply."
    COLUMN = "Tuck a chased pawn into your column."
    TRACK = "Move a pawn on the track rather than one in your column."
    AGAIN = "Take a move that earns another roll."
    HUNT = "Keep a pawn close behind an opponent, rather than run past."
    AMBUSH = "Wait before a start square while its yard has pawns."


def advice(rules: Rules) -> list[str]:
    applies = {
        Principle.STAR: rules.safe_squares,
        Principle.BLOCK: rules.blocks,
        Principle.AGAIN: rules.capture_bonus or rules.home_bonus,
    }
    return [principle.value for principle in Principle if applies.get(principle, True)]
