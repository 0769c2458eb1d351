"""Reports of games between agents: standings, comparisons, datasets and faults."""

from collections.abc import Iterator, Sequence
from typing import Any

from ludo_agents.players.spec import Spec, recorded_name
from ludo_agents.reports.result import Block, Listing, Sentences, Table, percent, span
from ludo_env.drawing.words import listed
from ludo_env.engine.rules import rules_name


def shown(entry: dict[str, Any]) -> str:
    """What to print for the agent of a result."""
    name: str = entry["name"]
    player = entry["player"]
    return recorded_name(name, player) if str(Spec.parse(name).exact) == player else name


def setting(result: dict[str, Any]) -> str:
    """Who sat at the board, and under which rules."""
    players = listed(result["colors"]) if "colors" in result else f"{result['players']} players"
    return f"{players}, {rules_name(result['rules'])}"


def faults(entries: Sequence[dict[str, Any]]) -> Iterator[Block]:
    for entry in entries:
        if entry["withdrawn"]:
            yield f"{shown(entry)} is withdrawn, and each decision is a fault: {entry['withdrawn']}"
        elif entry["first_faults"]:
            counts = [f"{count:,} {kind}" for kind, count in entry["faults"].items() if count]
            text = "With a {die} to play in {position}, it {message}"
            examples = [text.format(**fault) for fault in entry["first_faults"]]
            yield Listing(f"Faults of {shown(entry)}: {', '.join(counts)}. The first:", examples)


def _rate(estimate: dict[str, Any]) -> list[str]:
    return [percent(estimate["win_rate"]), span(estimate["interval"])]


def _time_for_a_move(agent: dict[str, Any]) -> str:
    seconds = agent["seconds_per_move"]
    if agent["withdrawn"]:
        return "withdrawn"
    if not seconds:
        return "-"
    if seconds >= 1:
        return f"{seconds:.1f} s"
    if seconds >= 1e-3:
        return f"{seconds * 1e3:.1f} ms"
    return f"{seconds * 1e6:.1f} us" if seconds >= 1e-6 else f"{seconds * 1e9:.0f} ns"


def _columns(agent: dict[str, Any], has_luck: bool, places: bool) -> list[tuple[str, str]]:
    columns = [*[("place", str(agent["place"]))] * places, ("agent", shown(agent))]
    if "partner" in agent:
        columns.append(("partner", agent["partner"]))
    columns += zip(("wins", "95% interval"), _rate(agent), strict=True)
    if has_luck:
        rate = _rate(agent.get("without_luck", agent))
        columns += zip(("without luck", "95% interval"), rate, strict=True)
    if "rating" in agent:
        half = agent["rating_interval"][1] - agent["rating"]
        rating = f"{agent['rating']:+.0f} +-{half:.0f}" if agent["games"] else "-"
        columns += [("rating", rating), ("games", f"{agent['games']:,}")]
    return [
        *columns,
        ("faults", f"{sum(agent['faults'].values()):,}"),
        ("a move", _time_for_a_move(agent)),
        ("takes a capture", percent(agent["takes_capture"])),
        ("stops in reach", percent(agent["stops_in_reach"])),
    ]


def standings(result: dict[str, Any], places: bool = False) -> Iterator[Block]:
    agents, first = sorted(result["agents"], key=lambda own: own["place"]), result["first_player"]
    left = f"; unfinished, with {result['games_left']:,} to go" * bool(result["games_left"])
    about = f"{result['games']:,} games, {setting(result)}, seed {result['seed']}{left}"
    yield Sentences([about, *([f"From {result['position']}"] if "position" in result else [])])
    columns = [_columns(agent, "without_luck" in first, places) for agent in agents]
    rows = [[cell for _, cell in own] for own in columns]
    yield Table([title for title, _ in columns[0]], rows, left=(int(places),))
    wins = "{} ({})".format(*_rate(first))
    if "without_luck" in first:
        wins += ", or {} ({}) without luck".format(*_rate(first["without_luck"]))
    usual = "A game has {rolls_per_game:.0f} rolls and {captures_per_game:.1f} captures."
    yield f"{usual.format(**result)} The first player wins {wins}."
    yield from faults(agents)


def comparison(result: dict[str, Any]) -> Iterator[Block]:
    third = f", each against {result['against_player']}" if result["against"] else ""
    yield f"{result['games']:,} games, {setting(result)}, seed {result['seed']}{third}"
    runs = [run for key in "ab" for run in result[key].get("runs", [result[key]])]
    rows = [[shown(own), *_rate(own)] for own in runs]
    yield Table(["agent", "wins without luck", "95% interval"], rows)
    yield from faults(runs)
    yield result["verdict"]


def dataset(path: str, result: dict[str, Any]) -> Iterator[Block]:
    text = "{rows:,} positions from {games:,} games of {agent}, model-labelled by {judge}, are in "
    yield text.format(**result) + path
    yield from faults([result | {"name": result["agent"]}])
