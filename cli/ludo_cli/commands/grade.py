"""Measure the points of win chance that an agent's moves give away.

Two players with one or two pawns are solved, and judged exactly. Elsewhere Expert judges.
"""

from argparse import ArgumentParser, Namespace

from ludo_agents import grade
from ludo_agents.solver.iteration import is_solved
from ludo_agents.tournament.reports import shown
from ludo_cli.commands import flags
from ludo_cli.commands.results import print_faults
from ludo_cli.terminal import percent, print_table
from ludo_env.support.checks import harmless

SOLVED_GAMES, JUDGED_GAMES = 10_000, 400


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help=flags.AGENT)
    flags.add_rules(parser, pawns=2)
    flags.add_games(parser, None, f"{SOLVED_GAMES} where solved, else {JUDGED_GAMES}")
    parser.add_argument("--players", type=int, help="seats in a game (default 2; 4 under teams)")
    parser.add_argument("--judge", metavar="AGENT", help="one with values, in place of the usual")


def run(arguments: Namespace) -> None:
    rules = flags.rules_from(arguments)
    if arguments.games is None:
        is_small = is_solved(rules, arguments.players or (4 if rules.teams else 2))
        arguments.games = SOLVED_GAMES if is_small and not arguments.judge else JUDGED_GAMES
    result = flags.play(grade, arguments, "agent", "judge")
    if arguments.json:
        return
    lost, (low, high) = result["points_lost"], result["interval"]
    heading = "{player} against {against_player}, {rules}, {players} players, {games:,} games"
    print(harmless(heading.format(**result | {"player": shown(result)})))
    hint = " --pawns 4 grades the full game." * (rules.pawns < 4)
    print(f"This grades {result['game']}.{hint}")
    print(f"Gives away {lost:.2f} points of win chance a game ({low:.2f}-{high:.2f}).")
    print(f"Plays the best move in {percent(result['best_moves'])} of the decisions that matter.\n")
    rows = []
    for kind, own in result["kinds"].items():
        figures = f"{own['decisions']:.1f}", f"{own['points_lost']:.2f}", percent(own["best_moves"])
        rows.append([kind.replace("_", " "), *figures])
    print_table(["decision", "in a game", "points lost", "best moves"], rows)
    print("\nCostliest moves, with pawns numbered from 0:" * bool(result["costliest"]))
    for mistake in result["costliest"]:
        text = "  {points_lost:.1f} points, a {die} with pawn {played} and not {best}:  {position}"
        print(text.format(**mistake))
    print_faults([result])
    print(f"\nJudge: {harmless(result['judge_player'])}. {result['limits']}")
