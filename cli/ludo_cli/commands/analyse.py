"""Find the best move in a position. Hard's estimate comes at once. Then a rollout plays each move
many times on the same dice, and takes the luck out.

Without --die, you get each seat's chance to win. Without a position, an editor opens.

Examples:
  ludo analyse
  ludo analyse "red=28,9,y,y green=8,20,y,y turn=red" --die 6
  ludo analyse start --players 2 --rules star
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from ludo_agents import rollout
from ludo_agents.measures.rollouts import GAMES
from ludo_agents.reports.result import Block, Table, as_text, percent
from ludo_cli.coach.hints import Choice, win_chances
from ludo_cli.commands import flags
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.setup import Setup
from ludo_cli.terminal import has_screen
from ludo_env import COLORS, LudoError, Position, Rules
from ludo_env.drawing.description import move_text
from ludo_env.drawing.text import LEGEND, board_text, status_line
from ludo_env.engine.rules import check_die, rules_name, running
from ludo_env.support import jit

START = "start"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "position",
        nargs="*",
        metavar="POSITION",
        help=f'such as "red=28,9,y,y green=8,20,y,y turn=red", or {START}',
    )
    parser.add_argument("--die", type=int, help="the roll to play")
    flags.add_rules(parser)
    flags.add_players(parser, f"4; only for the {START}")
    flags.add_games(parser, GAMES, f"{GAMES}, for each move")
    parser.add_argument(
        "--rolls", type=int, help="end each game after so many rolls, which is quicker"
    )
    flags.add_agent_and_judge(parser, "measures the luck, and judges a game that ends early")


def _position(rules: Rules, arguments: Namespace) -> Position:
    text = " ".join(arguments.position or [START])
    if text.strip().lower() == START:
        return rules.start(4 if arguments.players is None else arguments.players)
    if arguments.players is not None:
        raise LudoError(f"--players is for the {START}: a position names its own")
    return running(rules, text)


def _estimate(rules: Rules, position: Position, die: int | None) -> Iterator[Block]:
    if die is None:
        chances = win_chances(rules, position)
        each = (f"{COLORS[seat]} {percent(chances[seat])}" for seat in position.seats)
        yield f"Hard's estimate: {', '.join(each)}"
    elif (choice := Choice(rules, position, die)).pawns:
        yield "Hard's estimate"
        rows = []
        for pawn in choice.ranked:
            move = move_text(rules, position, die, pawn, briefly=True)
            rows.append([str(pawn), percent(choice.chances[pawn]), move])
        yield Table(["pawn", "wins", "move"], rows, left=(0, 2))


def _print_first_look(rules: Rules, position: Position, die: int | None) -> None:
    """The board and the estimate, to read while the rollout runs."""
    print(board_text(position, rules, die=die), LEGEND, sep="\n")
    print(f"{rules_name(rules)}: {status_line(position, die)}\n")
    with jit.force(compiled=False):
        estimate = as_text(_estimate(rules, position, die))
    print(estimate, end="\n\n" if estimate else "", flush=True)


def _edit(setup: Setup) -> int:
    from ludo_cli.screen.app import LudoApp
    from ludo_cli.screen.pages.editor import EditorScreen

    preferences = Preferences.load()
    with jit.force(compiled=False):
        return LudoApp(preferences, EditorScreen(setup, preferences)).run_to_end()


def run(arguments: Namespace) -> int:
    rules = flags.rules_from(arguments)
    wants_editor = not arguments.position and not arguments.json and has_screen()
    position = _position(rules, arguments)
    die = None if arguments.die is None else check_die(arguments.die)
    if wants_editor:
        return _edit(Setup.of(rules, position, die))
    if not arguments.json:
        _print_first_look(rules, position, die)
    arguments.position = position
    flags.play(rollout, arguments, "position", "die", "rolls", "agent", "judge")
    return 0
