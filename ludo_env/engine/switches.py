"""The rule switches: their bits in a state, their text, and what to tell players."""

from typing import Any, NamedTuple

BLOCKS = 1 << 0
SAFE_SQUARES = 1 << 1
CAPTURE_BONUS = 1 << 2
HOME_BONUS = 1 << 3
ROLL_OFF = 1 << 4

# A house rule sets a bit where it departs from the usual game. Observations and networks read
# these by position, so a new one takes the next free bit.
FIRST_HOUSE_BIT = 5
HOUSE_BITS = 16  # how many an observation has room for
ENTRY_ON_ONE = 1 << 5
ENTRY_ON_ANY = 1 << 6
NO_SIX_BONUS = 1 << 7
NO_THREE_SIXES = 1 << 8
NO_EXACT_HOME = 1 << 9
TEAMS = 1 << 10


class Choice(NamedTuple):
    bits: int
    sentence: str = ""  # none where there is nothing to tell


class Switch(NamedTuple):
    title: str
    default: Any
    choices: dict[Any, Choice]  # by value: False and True, or words
    players: int | None = None  # how many it needs, where it is not at its default

    @property
    def bits(self) -> int:
        return sum(choice.bits for choice in self.choices.values())

    @property
    def is_house_rule(self) -> bool:
        """No preset has it."""
        return self.bits >> FIRST_HOUSE_BIT != 0

    @property
    def is_on_or_off(self) -> bool:
        return isinstance(self.default, bool)


def _bit_when_on(title: str, bit: int, sentence: str, default: bool = False) -> Switch:
    return Switch(title, default, {False: Choice(0), True: Choice(bit, sentence)})


def _bit_when_off(title: str, bit: int, on_sentence: str, off_sentence: str) -> Switch:
    return Switch(title, True, {False: Choice(bit, off_sentence), True: Choice(0, on_sentence)})


SWITCHES = {
    "blocks": _bit_when_on(
        "Blocks",
        BLOCKS,
        "Two pawns of one colour on a square: opponents neither pass nor land there.",
        default=True,
    ),
    "safe_squares": _bit_when_on(
        "Safe squares", SAFE_SQUARES, "Nothing is captured on a start square or a star."
    ),
    "capture_bonus": _bit_when_on("Capture bonus", CAPTURE_BONUS, "A capture rolls again."),
    "home_bonus": _bit_when_on("Home bonus", HOME_BONUS, "A pawn that reaches home rolls again."),
    "roll_off": _bit_when_on(
        "Roll-off", ROLL_OFF, "The highest opening roll starts.", default=True
    ),
    "entry": Switch(
        "Coming out",
        "six",
        {
            "six": Choice(0, "A pawn leaves the yard only on a 6."),
            "one_or_six": Choice(ENTRY_ON_ONE, "A pawn leaves the yard on a 1 or a 6."),
            "any": Choice(ENTRY_ON_ANY, "A pawn leaves the yard on any roll."),
        },
    ),
    "six_bonus": _bit_when_off(
        "Six bonus", NO_SIX_BONUS, "A 6 rolls again.", "A 6 does not earn another roll."
    ),
    "three_sixes": _bit_when_off(
        "Three sixes",
        NO_THREE_SIXES,
        "The third 6 in a row is lost, and ends the turn.",
        "Every 6 is played, however many come in a row.",
    ),
    "exact_home": _bit_when_off(
        "Exact home",
        NO_EXACT_HOME,
        "Home needs the exact roll.",
        "Any roll that is large enough brings a pawn home.",
    ),
    "teams": _bit_when_on(
        "Teams",
        TEAMS,
        "Red and green play against blue and yellow. Partners never capture or block each other. "
        "With all your pawns home, you move your partner's. A team wins with all its pawns home.",
    )._replace(players=4),
}
HOUSE_RULES = tuple(name for name, switch in SWITCHES.items() if switch.is_house_rule)
PRESET_SWITCHES = tuple(name for name in SWITCHES if name not in HOUSE_RULES)
# Those that change what a position is worth. The roll-off only chooses who begins.
PLAY_SWITCHES = tuple(name for name in SWITCHES if name != "roll_off")
PRESET_PLAY_SWITCHES = tuple(name for name in PLAY_SWITCHES if name in PRESET_SWITCHES)
KNOWN_BITS = sum(switch.bits for switch in SWITCHES.values())
PLAY_BITS = sum(SWITCHES[name].bits for name in PLAY_SWITCHES)

# The switches that are on.
PRESETS = {
    "classic": ("blocks", "roll_off"),
    "star": ("blocks", "safe_squares", "capture_bonus", "home_bonus", "roll_off"),
    "open": ("safe_squares", "capture_bonus"),
}
