"""Reports of games between agents: standings, comparisons, datasets and faults."""

from collections.abc import Iterator, Sequence
from typing import Any

from ludo_agents.players.spec import FURTHEST_SKILL, Spec, recorded_name
from ludo_agents.reports.result import Block, Listing, Sentences, Table, percent, span
from ludo_env.drawing.words import listed
from ludo_env.engine.rules import rules_name

UNKNOWN_SKILL = ["?", "?"]


def shown(entry: dict[str, Any]) -> str:
    """What to print for the agent of a result. A level is named as a record names it."""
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
    if seconds >= 1e-6:
        return f"{seconds * 1e6:.1f} us"
    return f"{seconds * 1e9:.0f} ns"


def _skill(agent: dict[str, Any]) -> list[str]:
    low, high = agent["skill_interval"]
    if agent["skill"] is None or (low, high) == (-FURTHEST_SKILL, FURTHEST_SKILL):
        return UNKNOWN_SKILL
    interval = f"{round(low)} to {round(high)}" if high - low > 0.01 else "-"
    return [str(round(agent["skill"])), interval]


def _columns(agent: dict[str, Any], luck_is_known: bool, places: bool) -> list[tuple[str, str]]:
    """An agent's row of the standings: each column's title, and its cell."""
    columns = [("place", str(agent["place"]))] if places else []
    columns.append(("agent", shown(agent)))
    if "partner" in agent:
        columns.append(("partner", agent["partner"]))
    columns += zip(("wins", "95% interval"), _rate(agent), strict=True)
    if luck_is_known:
        rate = _rate(agent.get("without_luck", agent))
        columns += zip(("without luck", "95% interval"), rate, strict=True)
    if "rating" in agent:
        half = agent["rating_interval"][1] - agent["rating"]
        rating = f"{agent['rating']:+.0f} +-{half:.0f}" if agent["games"] else "-"
        columns += [("rating", rating), ("games", f"{agent['games']:,}")]
    if "skill" in agent:
        columns += zip(("skill", "95% interval"), _skill(agent), strict=True)
    return [
        *columns,
        ("faults", f"{sum(agent['faults'].values()):,}"),
        ("a move", _time_for_a_move(agent)),
        ("takes a capture", percent(agent["takes_capture"])),
        ("stops in reach", percent(agent["stops_in_reach"])),
    ]


def _about_the_games(result: dict[str, Any]) -> Sentences:
    about = f"{result['games']:,} games, {setting(result)}, seed {result['seed']}"
    if result["games_left"]:
        about += f"; unfinished, with {result['games_left']:,} to go"
    lines = [about]
    if "position" in result:
        lines.append(f"From {result['position']}")
    return Sentences(lines)


def _usual_game(result: dict[str, Any]) -> str:
    first = result["first_player"]
    wins = "{} ({})".format(*_rate(first))
    if "without_luck" in first:
        wins += ", or {} ({}) without luck".format(*_rate(first["without_luck"]))
    usual = "A game has {rolls_per_game:.0f} rolls and {captures_per_game:.1f} captures."
    return f"{usual.format(**result)} The first player wins {wins}."


def standings(result: dict[str, Any], places: bool = False) -> Iterator[Block]:
    """With `places`, the table begins with a column of them."""
    agents = sorted(result["agents"], key=lambda agent: agent["place"])
    luck_is_known = "without_luck" in result["first_player"]
    yield _about_the_games(result)
    titled_rows = [_columns(agent, luck_is_known, places) for agent in agents]
    heading = [title for title, _ in titled_rows[0]]
    rows = [[cell for _, cell in row] for row in titled_rows]
    yield Table(heading, rows, left=(heading.index("agent"),))
    yield _usual_game(result)
    if "skill" in agents[0] and all(_skill(agent) == UNKNOWN_SKILL for agent in agents):
        yield "These games cannot tell the skill:N players apart. Play more, or widen their gap."
    yield from faults(agents)


def crosstable(result: dict[str, Any]) -> Iterator[Block]:
    rates = result["crosstable"]
    agents = sorted(result["agents"], key=lambda agent: agent["place"])
    titles = {agent["name"]: shown(agent) for agent in agents}  # with the best first
    titles |= {name: name for name in rates if name not in titles}
    games = "their games"
    if result["players"] > 2 and "partner" not in agents[0]:
        games = "the games that one of the two won"
    luck = ", without luck" if "without_luck" in result["first_player"] else ""
    yield f"Each row's wins against each column, as a share of {games}{luck}:"
    rows = [
        [titles[name], *(percent(rates[name].get(other)) for other in titles)] for name in titles
    ]
    yield Table(["agent", *titles.values()], rows)


def _runs(side: dict[str, Any]) -> Any:
    """One side of a comparison is a group of runs, or one agent."""
    return side.get("runs", [side])


def comparison(result: dict[str, Any]) -> Iterator[Block]:
    third = f", each against {result['against_player']}" if result["against"] else ""
    yield f"{result['games']:,} games, {setting(result)}, seed {result['seed']}{third}"
    sides = {"A": _runs(result["a"]), "B": _runs(result["b"])}
    runs = [*sides["A"], *sides["B"]]
    heading = ["agent", "wins without luck", "95% interval"]
    if len(runs) == 2:
        yield Table(heading, [[shown(run), *_rate(run)] for run in runs])
    else:
        rows = [[side, shown(run), *_rate(run)] for side in sides for run in sides[side]]
        yield Table(["group", *heading], rows, left=(0, 1))
    yield from faults(runs)
    yield result["verdict"]


def dataset(path: str, result: dict[str, Any]) -> Iterator[Block]:
    text = "{rows:,} positions from {games:,} games of {agent}, model-labelled by {judge}, are in "
    yield text.format(**result) + path
    yield from faults([result | {"name": result["agent"]}])
