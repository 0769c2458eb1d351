"""The line-by-line game, for any terminal and for pipes."""

import sys

from ludo_cli.coach import hints, words
from ludo_cli.session.session import Session
from ludo_cli.terminal import warn
from ludo_env.drawing.grid import cell_of
from ludo_env.drawing.text import board_text
from ludo_env.engine.switches import SWITCHES
from ludo_env.support.checks import harmless, typed

MAX_LINE = 4096
LEGEND = (
    "Letters R, B, G, Y are pawns; a number beside one is the move that plays it.\n"
    "Squares count from each player's own start (> v < ^) to 50; then come the column and home."
)


class _Leave(Exception):
    pass


def _show_board(session: Session, choices: list[int]) -> None:
    game = session.game
    seat = game.position.owner
    own = game.position.pawns[seat] or ()
    marks = {cell_of(seat, pawn, own[pawn]): str(number) for number, pawn in enumerate(choices, 1)}
    print(f"\n{board_text(game.position, game.rules, marks)}\n")


def _read(prompt: str) -> str:
    print(prompt, end="", flush=True)
    line = sys.stdin.readline(MAX_LINE) if sys.stdin else ""
    if not (line and sys.stdin.isatty()):  # no terminal has echoed the line's end
        print(harmless(line.strip()[:40]))
    if not line:
        raise _Leave
    return "".join(typed(line, "a move", MAX_LINE).lower().split())


def _ask(session: Session, die: int, choices: list[int]) -> int:
    game = session.game
    _show_board(session, choices)
    helps = f" for {words.name(game.position.owner)}" * (game.position.owner != game.position.turn)
    print(f"{session.title(game.position.turn)} to move a {die}{helps}:")
    numbered = {str(number): pawn for number, pawn in enumerate(choices, 1)}
    for number, pawn in numbered.items():
        print(f"  {number}) {hints.describe(game.rules, game.position, die, pawn)}")
    while True:
        entry = _read(f"Move (1-{len(choices)}), h for a hint, r for the rules, q to quit: ")
        if entry in numbered:
            return numbered[entry]
        if entry in ("q", "quit", "exit"):
            raise _Leave
        if entry in ("h", "hint", "?"):
            for hint in hints.hints(game.rules, game.position, die):
                print(f"  {choices.index(hint.pawn) + 1}) {hint.chance:.1%} to win: {hint.text}")
        elif entry in ("r", "rules"):
            print(*words.rules_in_force(game.rules), "", *words.advice(game.rules), sep="\n")
        else:
            print(f"That is not a move. Type a number from 1 to {len(choices)}.")


def _play_roll(session: Session) -> None:
    game = session.game
    before, die = game.position, game.die or session.roll()
    if warning := session.take_warning():
        warn(warning)
    choices = session.choices()
    if len(choices) < 2:
        pawn = next(iter(choices), None)
    else:
        pawn = _ask(session, die, choices) if session.asks_human else session.bot_move()
    print(*words.turn(game.rules, before, die, session.move(pawn)), sep="\n")


def play(session: Session) -> None:
    game = session.game
    try:
        print(f"Ludo, {game.rules}: {', '.join(map(session.title, game.start.seats))}\n{LEGEND}")
        if game.rules.teams:
            print(SWITCHES["teams"].choices[True].sentence)
        _show_board(session, [])
        if not game.turns:
            print(*words.roll_off(game.events, game.start.turn), sep="\n")
        while game.winner is None:
            _play_roll(session)
        _show_board(session, [])
        print(session.verdict)
        for seat, place in game.position.ranking.items():
            home = words.pawns_home(game.rules, game.position, seat)
            print(f"  {words.PLACES[place]}  {session.title(seat)}, {home} home")
    except _Leave:
        pass
    except KeyboardInterrupt:
        print()
    if warning := session.take_warning():
        warn(warning)
    print(session.farewell())
