"""The game explained: its levels, its presets, and how to play it well."""

from ludo_cli.session.lineup import HUMAN
from ludo_env import Rules

LEVELS = {
    HUMAN: "A person at this keyboard.",
    "easy": "Often stops in danger, and overlooks plain captures.",
    "normal": "Takes the captures that it sees, and leaves an opening now and then.",
    "hard": "Keeps out of danger, and seldom lets a capture go.",
    "expert": "Hard, looking ahead at close decisions. The strongest.",
}
PRESETS = {
    "classic": "Blocks, and no safe squares: the most captures.",
    "star": "Blocks and safe stars. A capture or a homecoming rolls again.",
    "open": "Safe stars and no blocks. A capture rolls again.",
}


def advice(rules: Rules) -> list[str]:
    tips = {
        "Get several pawns out early, so that every roll gives you a choice.": True,
        "Do not stop one to six squares ahead of an opponent.": True,
        "Build blocks, above all just before an opponent's column.": rules.blocks,
        "Given a choice of captures, take the pawn that has come furthest.": True,
        "Tuck a chased pawn into your column.": True,
        "While one pawn waits for an exact roll, keep another in play.": rules.exact_home,
        "Rest on a star when you can.": rules.safe_squares,
        "Stop just behind an opponent, where you threaten a capture.": True,
    }
    return [tip for tip, applies in tips.items() if applies]
