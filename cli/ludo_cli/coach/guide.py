"""The game explained: its levels, its presets, and how to play it well."""

from enum import StrEnum

from ludo_cli.session.lineup import HUMAN
from ludo_env import Rules

LEVELS = {
    HUMAN: "A person at this keyboard.",
    "easy": "Often stops in danger, and overlooks plain captures.",
    "normal": "Takes the captures that it sees, and leaves an opening now and then.",
    "swift": "Answers at a glance, and is nearly as strong as Hard.",
    "hard": "Keeps out of danger, and seldom lets a capture go.",
    "expert": "Hard, looking ahead at close decisions.",
    "master": "The strongest: it plays close moves out. Its first game waits for a compiler.",
}
PRESETS = {
    "classic": "Blocks, and no safe squares: the most captures.",
    "star": "Blocks and safe stars. A capture or a homecoming rolls again.",
    "open": "Safe stars and no blocks. A capture rolls again.",
}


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
