"""Solve the game of two players with one or two pawns each, and cache the result. The agent
"perfect" plays by it, and "ludo grade" judges by it.

Examples:
  ludo solve --rules star --pawns 2
"""

from argparse import ArgumentParser, Namespace

from ludo_agents import solve
from ludo_agents.solver.iteration import require_solvable
from ludo_agents.solver.solutions import table_path
from ludo_cli.commands import flags
from ludo_env.engine.rules import rules_name
from ludo_env.support.checks import harmless


def configure(parser: ArgumentParser) -> None:
    flags.add_rules(parser, pawns=2)
    parser.add_argument(
        "--players", type=flags.players, default=2, help="only 2, who sit opposite, can be solved"
    )


def run(arguments: Namespace) -> None:
    rules = flags.rules_from(arguments)
    require_solvable(rules, arguments.players)
    solution = solve(rules, progress=True)
    print(
        f"{rules_name(rules)}: {len(solution.values):,} positions, "
        f"solved in {solution.sweeps} sweeps to a residual of {solution.residual:.1e}."
    )
    print(f"The first player's chance to win is {solution.first_player_chance:.6f}.")
    if table_path(rules).exists():
        print(f"The table is in {harmless(table_path(rules))}")
