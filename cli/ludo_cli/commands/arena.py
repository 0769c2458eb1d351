"""Play agents against each other, in every order of seats and on the same dice.

With more agents than seats, every group that they can form plays, and each gets a rating.
Under teams, four agents are two pairs, A B against C D; otherwise each plays a whole side.
"""

from argparse import ArgumentParser, Namespace
from typing import Any

from ludo_agents import arena
from ludo_agents.tournament.reports import shown
from ludo_cli.commands import flags
from ludo_cli.terminal import percent, print_table


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("agents", nargs="+", metavar="AGENT", help=flags.AGENT)
    flags.add_rules(parser)
    flags.add_games(parser)
    parser.add_argument(
        "--players",
        type=int,
        help="seats in a game (default: one for each agent, or 2 for more than four)",
    )
    parser.add_argument("--luck", action="store_true", help="add win rates with the luck taken out")
    parser.add_argument("--records", metavar="FOLDER", help="write each game's record there")
    parser.add_argument("--csv", metavar="FILE", help="write a row for each game there")


def _rate(estimate: dict[str, Any]) -> list[str]:
    low, high = estimate["interval"]
    return [percent(estimate["win_rate"]), f"{100 * low:.1f}-{high:.1%}"]


def _columns(agent: dict[str, Any]) -> list[tuple[str, str]]:
    columns = [("agent", shown(agent)), *zip(("wins", "95% interval"), _rate(agent), strict=True)]
    if "partner" in agent:
        columns.insert(1, ("partner", agent["partner"]))
    if "without_luck" in agent:
        columns += zip(("without luck", "95% interval"), _rate(agent["without_luck"]), strict=True)
    if "rating" in agent:
        half = agent["rating_interval"][1] - agent["rating"]
        columns.append(("rating", f"{agent['rating']:+.0f} +-{half:.0f}"))
    columns.append(("takes a capture", percent(agent["takes_capture"])))
    return [*columns, ("stops in reach", percent(agent["stops_in_reach"]))]


def run(arguments: Namespace) -> None:
    result = flags.play(arena, arguments, "agents", "luck", "records", "csv")
    if arguments.json:
        return
    rows = [_columns(agent) for agent in result["agents"]]
    print("{games:,} games, {players} players, {rules}, seed {seed}\n".format(**result))
    print_table([heading for heading, _ in rows[0]], [[cell for _, cell in row] for row in rows])
    print(
        "\nA game has {rolls_per_game:.0f} rolls and {captures_per_game:.1f}".format(**result),
        "captures. The first player wins {} ({}).".format(*_rate(result["first_player"])),
    )
