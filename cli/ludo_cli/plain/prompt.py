"""Asking for a move, and answering whatever else is typed at that prompt."""

import sys
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ludo_cli.coach import guide
from ludo_cli.coach.hints import Choice
from ludo_cli.coach.review import lesson_board, lesson_lines
from ludo_cli.coach.tutor import Lesson
from ludo_env import COLORS, Position, Rules
from ludo_env.drawing import description, words
from ludo_env.drawing.text import board_text
from ludo_env.support.checks import harmless, typed

MAX_LINE = 4096  # characters
MAX_ECHO = 40
LEGEND = "Pawns go clockwise from their start (> v < ^), then up their column to HOME."
# "u", the key for undo, agrees to take a move back.
YES_OR_NO = {"y": True, "yes": True, "u": True, "n": False, "no": False, "": False}


class Leave(Exception):
    """The person has quit, or the input has ended."""


class Request(NamedTuple):
    """What else can be typed. It answers True if the move is no longer asked for."""

    word: str
    meaning: str
    answer: Callable[[Choice], bool | None]


def read(prompt: str) -> str:
    """What is typed, in lower case and without spaces."""
    print(prompt, end="", flush=True)
    line = sys.stdin.readline(MAX_LINE) if sys.stdin else ""
    if not (line and sys.stdin.isatty()):  # no terminal has echoed the line's end
        print(harmless(line.strip()[:MAX_ECHO]))
    entry = "".join(typed(line, "a move", MAX_LINE).lower().split())
    if not line or entry in ("q", "quit", "exit"):
        raise Leave
    return entry


def agrees(question: str) -> bool:
    while (entry := read(f"{question} y yes, n no, q quit: ")) not in YES_OR_NO:
        print("Type y or n.")
    return YES_OR_NO[entry]


def print_ranked(choice: Choice) -> None:
    for pawn in choice.ranked:
        number = choice.pawns.index(pawn) + 1
        chance = choice.chances[pawn]
        print(f"  {number}) {chance:.1%} to win: {choice.tag(pawn)} {choice.describe(pawn)}")


def _where(choice: Choice) -> None:
    for section in (description.standing, description.reach):
        for line in section(choice.rules, choice.position, words.tags):
            print(line)


def _print_moves(choice: Choice, who: str, fully: bool) -> None:
    position = choice.position
    whose = f" for {COLORS[position.owner]}" if position.owner != position.turn else ""
    print(f"{who} to move a {choice.die}{whose}:")
    for number, pawn in enumerate(choice.pawns, 1):
        print(f"  {number}) {choice.tag(pawn)} {choice.describe(pawn, fully)}")


def _pawns_by_entry(choice: Choice) -> dict[str, int]:
    """Any pawn that can move is taken by its name, though the list has each distinct move once."""
    by_name = {choice.tag(pawn).lower(): pawn for pawn in choice.stories}
    by_number = {str(number): pawn for number, pawn in enumerate(choice.pawns, 1)}
    return by_name | by_number


def _requested(entry: str, requests: Mapping[str, Request]) -> Request | None:
    for key, request in requests.items():
        if entry in (key, request.word):
            return request
    return None


def _print_help(choice: Choice, requests: Mapping[str, Request]) -> None:
    print(f"Type a move's number, or its pawn, such as {choice.tag(choice.pawns[0])}. Or:")
    for key, request in requests.items():
        print(f"  {key} {request.word}: {request.meaning}")


class Prompt:
    def __init__(self, has_board: bool) -> None:
        self.has_board = has_board
        self.requests = {
            "w": Request("where", "say where every pawn stands, and who can capture whom", _where),
            "b": Request("board", "draw the board, or leave it out", self._toggle_board),
            "r": Request("rules", "the aim, the rules in force and advice", self._rules),
        }

    def _rules(self, choice: Choice) -> None:
        self.show_board(choice.rules, choice.rules.start(4))
        for place in guide.places(choice.rules):
            sign = f" ({place.sign})" if self.has_board else ""
            print(f"{place.name}{sign}: {place.meaning}")
        for section in (words.aim, words.rules_in_force, guide.advice):
            print("", *section(choice.rules), sep="\n")
        print()

    def _toggle_board(self, choice: Choice) -> None:
        self.has_board = not self.has_board
        print(f"The board is {'on' if self.has_board else 'off'}.")
        self.show_board(choice.rules, choice.position)

    def introduce(self) -> None:
        print(
            "R1 is red's first pawn.", LEGEND if self.has_board else "Type w to hear where all are."
        )

    def show_board(self, rules: Rules, position: Position) -> None:
        if self.has_board:
            print(f"\n{board_text(position, rules, marks={})}\n")

    def teach(self, lesson: Lesson, with_board: bool = True) -> None:
        if self.has_board and with_board:
            print(f"\n{lesson_board(lesson)}\n")
        print(*(f"  {line}" for line in lesson_lines(lesson)), sep="\n")

    def ask(
        self, choice: Choice, who: str, more: Mapping[str, Request], fully: bool = True
    ) -> int | None:
        """The pawn, by its number in the list or by its name. None if a request ended this."""
        requests = {**more, **self.requests}
        self.show_board(choice.rules, choice.position)
        _print_moves(choice, who, fully)
        pawns = _pawns_by_entry(choice)
        while (entry := read(f"Move (1-{len(choice.pawns)}), ? help, q quit: ")) not in pawns:
            if request := _requested(entry, requests):
                if request.answer(choice):
                    return None
            elif entry in ("?", "help"):
                _print_help(choice, requests)
            else:
                print(f"That is not a move. Type a number from 1 to {len(choice.pawns)}.")
        return pawns[entry]
