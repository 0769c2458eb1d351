"""The game explained: its aim, its rules, its levels, and how to play it well."""

from ludo_cli.session.lineup import HUMAN
from ludo_env import Rules
from ludo_env.engine.switches import SWITCHES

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


def aim(rules: Rules) -> list[str]:
    pawns = "your pawn" if rules.pawns == 1 else f"all {rules.pawns} of your pawns"
    return [
        f"Ludo is a race. Be the first to bring {pawns} home, to the middle of the board.",
        "Your pawns wait in your yard, the corner in your colour. Each comes out onto your start "
        "square, goes once round the track, clockwise, and then up the column in your colour.",
        "On your turn, roll the die and move one pawn that many squares. If you can, you must.",
        "Land on an opponent's pawn and you capture it: it goes back to its yard and starts again.",
    ]


def rules_in_force(rules: Rules) -> list[str]:
    told = {
        switch.title: switch.choices[getattr(rules, key)].sentence
        for key, switch in SWITCHES.items()
    }
    lines = [f"{title}: {sentence}" for title, sentence in told.items() if sentence]
    off = [title.lower() for title, sentence in told.items() if not sentence]
    return lines + [f"Not in this game: {', '.join(off)}."] * bool(off)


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
