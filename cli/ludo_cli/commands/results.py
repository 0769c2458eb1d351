"""An arena's standings and its entrants' faults, for a terminal or as Markdown."""

import re
from collections.abc import Sequence
from typing import Any

from ludo_agents.tournament.reports import shown
from ludo_cli.terminal import percent, print_table
from ludo_env.support.checks import harmless


def _as_markdown(text: str) -> str:
    """Text that stays text: no markup, no HTML and no link."""
    return re.sub(r"[\\`*_{}\[\]<>|~&#!$@:]|(?<=www)\.", r"\\\g<0>", harmless(text))


def _rate(estimate: dict[str, Any]) -> list[str]:
    low, high = estimate["interval"]
    return [percent(estimate["win_rate"]), f"{100 * low:.1f}-{high:.1%}"]


def _duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{seconds * 1e3:.1f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.1f} us"


def _columns(agent: dict[str, Any], has_luck: bool) -> list[tuple[str, str]]:
    columns = [("agent", shown(agent))]
    if "partner" in agent:
        columns.append(("partner", agent["partner"]))
    columns += zip(("wins", "95% interval"), _rate(agent), strict=True)
    if has_luck:
        rate = _rate(agent.get("without_luck", agent))
        columns += zip(("without luck", "95% interval"), rate, strict=True)
    if "rating" in agent:
        half = agent["rating_interval"][1] - agent["rating"]
        columns.append(
            ("rating", f"{agent['rating']:+.0f} +-{half:.0f}" if agent["games"] else "-")
        )
        columns.append(("games", f"{agent['games']:,}"))
    return [
        *columns,
        ("faults", f"{sum(agent['faults'].values()):,}"),
        ("a move", _duration(agent["seconds_per_move"])),
        ("takes a capture", percent(agent["takes_capture"])),
        ("stops in reach", percent(agent["stops_in_reach"])),
    ]


def print_faults(entries: Sequence[dict[str, Any]], markdown: bool = False) -> None:
    text, bullet = (_as_markdown, "- ") if markdown else (harmless, "  ")
    for entry in (entry for entry in entries if entry["first_faults"]):
        counts = ", ".join(f"{count:,} {kind}" for kind, count in entry["faults"].items() if count)
        print(f"\nFaults of {text(shown(entry))}: {counts}. The first:" + "\n" * markdown)
        for fault in entry["first_faults"]:
            print(bullet + text("With a {die} to play in {position}, it {message}".format(**fault)))


def print_standings(result: dict[str, Any], markdown: bool = False) -> None:
    agents, first = sorted(result["agents"], key=lambda own: own["place"]), result["first_player"]
    columns = [_columns(agent, "without_luck" in first) for agent in agents]
    heading = [title for title, _ in columns[0]]
    rows = [[cell for _, cell in own] for own in columns]
    left = f"; unfinished, with {result['games_left']:,} to go" * bool(result["games_left"])
    about = "{games:,} games, {players} players, {rules}, seed {seed}".format(**result)
    print(f"{harmless(about)}{left}\n")
    if markdown:
        lines = [["place", *heading], ["--:", "---", *["--:"] * (len(heading) - 1)]]
        lines += [
            [str(own["place"]), *map(_as_markdown, row)]
            for own, row in zip(agents, rows, strict=True)
        ]
        print(*(f"| {' | '.join(line)} |" for line in lines), sep="\n")
    else:
        print_table(heading, rows)
    luck = ""
    if "without_luck" in first:
        luck = ", or {} ({}) without luck".format(*_rate(first["without_luck"]))
    print(
        "\nA game has {rolls_per_game:.0f} rolls and {captures_per_game:.1f}".format(**result),
        "captures. The first player wins {} ({}){}.".format(*_rate(first), luck),
    )
    print_faults(agents, markdown)
