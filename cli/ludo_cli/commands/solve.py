"""Solve the game of two players with one or two pawns each, and cache the table."""

from argparse import ArgumentParser, Namespace

from ludo_agents import solve
from ludo_agents.solver.iteration import require_solvable
from ludo_agents.solver.solutions import table_path
from ludo_cli.commands import flags
from ludo_env.support.checks import harmless, integer


def configure(parser: ArgumentParser) -> None:
    flags.add_rules(parser, pawns=2)
    parser.add_argument("--players", type=int, default=2, help="only 2 can be solved")


def run(arguments: Namespace) -> None:
    rules = flags.rules_from(arguments)
    require_solvable(rules, integer(arguments.players, "players", 2, 4))
    solution = solve(rules, progress=True)
    print(
        f"{rules}: {len(solution.values):,} positions, solved in {solution.sweeps} sweeps "
        f"to a residual of {solution.residual:.1e}."
    )
    print(f"The first player's chance to win is {solution.first_player_chance:.6f}.")
    if table_path(rules).exists():
        print(f"The table is in {harmless(table_path(rules))}")
