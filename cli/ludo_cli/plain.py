"""The line-by-line game and puzzles, for any terminal and for pipes."""

import sys
from collections.abc import Callable, Mapping
from contextlib import suppress

from ludo_cli.coach import guide, narration
from ludo_cli.coach.hints import Choice, risks
from ludo_cli.coach.puzzles import Drill
from ludo_cli.coach.review import lesson_board, lesson_lines
from ludo_cli.coach.tutor import Lesson, objection
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.session import Session
from ludo_cli.terminal import warn
from ludo_env import COLORS, Game
from ludo_env.drawing import words
from ludo_env.drawing.grid import cell_of
from ludo_env.drawing.text import board_text
from ludo_env.engine.rules import rules_name
from ludo_env.engine.switches import SWITCHES
from ludo_env.support.checks import harmless, typed

MAX_LINE = 4096
LEGEND = (
    "Letters R, B, G, Y are pawns; a number beside one is the move that plays it.\n"
    "Pawns go clockwise from their start (> v < ^), then up their column to HOME."
)


class _Leave(Exception):
    pass


def _read(prompt: str) -> str:
    print(prompt, end="", flush=True)
    line = sys.stdin.readline(MAX_LINE) if sys.stdin else ""
    if not (line and sys.stdin.isatty()):  # no terminal has echoed the line's end
        print(harmless(line.strip()[:40]))
    entry = "".join(typed(line, "a move", MAX_LINE).lower().split())
    if not line or entry in ("q", "quit", "exit"):
        raise _Leave
    return entry


def _hint(choice: Choice) -> None:
    for pawn in choice.ranked:
        number = choice.pawns.index(pawn) + 1
        print(f"  {number}) {choice.chances[pawn]:.1%} to win: {choice.describe(pawn)}")


def _danger(choice: Choice) -> None:
    now = risks(choice.rules, choice.position, choice.position.owner)
    for number, pawn in enumerate(choice.pawns, 1):
        here, there = map(words.risk, (now[pawn], choice.risks_after[pawn][pawn]))
        print(f"  {number}) chance of being hit: {here} where it is, {there} there")


def _rules(choice: Choice) -> None:
    for section in (words.aim, words.rules_in_force, guide.advice):
        print(*section(choice.rules), "", sep="\n")


def _ask(
    choice: Choice, who: str, helps: Mapping[str, Callable[[Choice], None]], fully: bool = True
) -> int:
    """`helps` are what else can be asked for, by its word or by that word's first letter."""
    position, numbered = choice.position, {str(n): pawn for n, pawn in enumerate(choice.pawns, 1)}
    marks = {
        cell_of(position.owner, pawn, choice.stories[pawn].move.origin): number
        for number, pawn in numbered.items()
    }
    print(f"\n{board_text(position, choice.rules, marks)}\n")
    whose = f" for {COLORS[position.owner]}" * (position.owner != position.turn)
    print(f"{who} to move a {choice.die}{whose}:")
    for number, pawn in numbered.items():
        print(f"  {number}) {choice.describe(pawn, fully)}")
    keys = ", ".join(f"{word[0]} {word}" for word in (*helps, "quit"))
    while (entry := _read(f"Move (1-{len(numbered)}), {keys}: ").replace("?", "h")) not in numbered:
        if word := next((word for word in helps if entry in (word, word[0])), None):
            helps[word](choice)
        else:
            print(f"That is not a move. Type a number from 1 to {len(numbered)}.")
    return numbered[entry]


def _teach(lesson: Lesson) -> None:
    print(f"\n{lesson_board(lesson)}\n", *(f"  {line}" for line in lesson_lines(lesson)), sep="\n")


def _takes_back(lesson: Lesson) -> bool:
    print(f"Tutor: that gave away {words.points(lesson.cost)} of your chance to win.")
    _teach(lesson)
    answers = dict.fromkeys(("y", "yes", "u"), True) | dict.fromkeys(("n", "no", ""), False)
    while (entry := _read("Take it back? y yes, n no, q quit: ")) not in answers:
        print("Type y or n.")
    return answers[entry]


def _play_roll(session: Session, preferences: Preferences) -> None:
    def toggle_tutor(choice: Choice) -> None:
        preferences.change("tutor", not preferences.tutor)
        print(f"The tutor is {'on' if preferences.tutor else 'off'}.")

    game, cast = session.game, session.cast
    choice = Choice(game.rules, game.position, game.die or session.roll())
    if warning := session.take_warning():
        warn(warning)
    if len(choice.pawns) > 1 and session.asks_human:
        helps = {"hint": _hint, "danger": _danger, "tutor": toggle_tutor, "rules": _rules}
        pawn: int | None = _ask(choice, cast.title(game.position.turn), helps)
    else:
        pawn = session.bot_move()
    session.move(pawn)
    print(*(line.text for line in narration.turn(game.rules, game.turns[-1], cast)), sep="\n")
    if preferences.tutor and (lesson := objection(session, choice)) and _takes_back(lesson):
        session.take_back()
        print(narration.TAKEN_BACK)


def _show_board(game: Game) -> None:
    print(f"\n{board_text(game.position, game.rules, {})}\n")


def play(session: Session, preferences: Preferences) -> None:
    game, cast = session.game, session.cast
    try:
        players = ", ".join(map(cast.title, game.start.seats))
        print(f"Ludo, {rules_name(game.rules)}: {players}\n{LEGEND}")
        if game.rules.teams:
            print(SWITCHES["teams"].choices[True].sentence)
        _show_board(game)
        if not game.turns:
            print(*narration.roll_off(game.events, game.start.turn), sep="\n")
        while session.game.winner is None:
            _play_roll(session, preferences)
        _show_board(game := session.game)
        print(cast.verdict(game.winners) + " (A helped game.)" * session.helped)
        for seat, place, grounds in narration.ranks(game):
            print(f"  {place}  {cast.title(seat)}, {grounds}")
        print(narration.how_ranked(game.rules))
    except _Leave:
        pass
    except KeyboardInterrupt:
        print()
    if warning := session.take_warning():
        warn(warning)
    print(session.farewell())


def drill(puzzles: Drill) -> None:
    print(LEGEND)
    with suppress(_Leave, KeyboardInterrupt):
        while puzzle := puzzles.next():
            choice = puzzle.choice
            print(
                f"\nPuzzle {puzzles.asked + 1}, from {puzzle.source}, {rules_name(choice.rules)}."
            )
            pawn = _ask(choice, words.name(choice.position.turn), {"rules": _rules}, fully=False)
            puzzles.answer(puzzle, pawn)
            print(puzzle.verdict(pawn), f"Move {choice.pawns.index(choice.best) + 1} is best.")
            print(puzzle.lesson(pawn).reason)
            _hint(choice)
