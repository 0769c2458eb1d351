"""Reports on single decisions: what an agent's moves give away, and a position's rollout."""

from collections.abc import Iterator
from typing import Any

from ludo_agents.reports.matches import faults, setting, shown
from ludo_agents.reports.result import Block, Listing, Sentences, Table, percent, span
from ludo_env.drawing import words
from ludo_env.drawing.description import move_text
from ludo_env.engine.board import COLORS
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Rules


def _costliest(result: dict[str, Any]) -> Iterator[Block]:
    text = "{points_lost:.1f} points, a {die} with pawn {played} and not {best}:  {position}"
    if mistakes := [text.format(**mistake) for mistake in result["costliest"]]:
        yield Listing("Costliest moves, with pawns numbered from 0:", mistakes)
    yield from faults([result])


def _between(interval: list[float]) -> str:
    return "{:.2f}-{:.2f}".format(*interval)


def grade(result: dict[str, Any]) -> Iterator[Block]:
    lost = result["points_lost"]
    best = percent(result["best_moves"])
    who = f"{shown(result)} against {result['against_player']}"
    lines = [
        f"{who}, {setting(result)}, {result['games']:,} games",
        f"This grades {result['game']}.",
        f"Gives away {lost:.2f} points of win chance a game ({_between(result['interval'])}).",
        f"Plays the best move in {best} of the decisions that matter.",
    ]
    yield Sentences(lines)
    rows = []
    for kind, summary in result["kinds"].items():
        figures = f"{summary['decisions']:.1f}", f"{summary['points_lost']:.2f}"
        rows.append([kind.replace("_", " "), *figures, percent(summary["best_moves"])])
    yield Table(["decision", "in a game", "points lost", "best moves"], rows)
    yield from _costliest(result)
    yield f"Judge: {result['judge_player']}. {result['limits']}"


def exam(result: dict[str, Any]) -> Iterator[Block]:
    lost = result["points_per_decision"]
    between = _between(result["interval"])
    paper = "exam {exam}, {decisions:,} decisions".format(**result)
    yield Sentences(
        [
            f"{shown(result)} in {paper}, {setting(result)}",
            f"Gives away {lost:.2f} points of win chance a decision ({between}).",
            f"A random choice gives away {result['random_points']:.2f} on the same decisions.",
            f"Plays the best move in {percent(result['best_moves'])} of them.",
            "That resembles a skill of {:.0f} ({:.0f} to {:.0f}) on the dial.".format(
                result["skill"], *result["skill_interval"]
            ),
        ]
    )
    rows = []
    for kind, summary in result["kinds"].items():
        if summary["decisions"]:
            figures = f"{summary['points_per_decision']:.2f}", _between(summary["interval"])
            best = percent(summary["best_moves"])
            rows.append([kind.replace("_", " "), str(summary["decisions"]), *figures, best])
    yield Table(["decision", "asked", "points lost", "95% interval", "best moves"], rows)
    yield from _costliest(result)
    yield (
        f"The moves are model-labelled, by rollouts of {result['judge_player']}. "
        f"A move's cost has a standard error of {result['label_noise']:.2f} points."
    )


def _verdict(moves: list[dict[str, Any]]) -> str:
    best, *others = moves
    if not others:
        return "There is no choice." if best["pawn"] is None else "There is only this move."
    if level := [str(move["pawn"]) for move in others if move["behind_interval"][0] <= 0]:
        pawns = words.listed([str(best["pawn"]), *level])
        return f"Pawns {pawns} cannot be told apart. More games may separate them."
    return f"Pawn {best['pawn']} is best, by {100 * others[0]['behind']:.2f} points."


def _moves(result: dict[str, Any], position: Position) -> Iterator[Block]:
    rules = Rules.parse(result["rules"])
    rows = []
    for place, move in enumerate(result["moves"]):
        low, high = (100 * bound for bound in move["behind_interval"])
        behind = [f"{100 * move['behind']:.2f}", f"{low:.2f} to {high:.2f}"] if place else ["", ""]
        name = "-" if move["pawn"] is None else str(move["pawn"])
        text = move_text(rules, position, result["die"], move["pawn"], briefly=True)
        rows.append([name, percent(move["chance"]), span(move["interval"]), *behind, text])
    heading = ["pawn", "wins", "95% interval", "behind", "95% interval", "move"]
    yield Table(heading, rows, left=(0, 5))
    yield _verdict(result["moves"])


def _seats(result: dict[str, Any], position: Position) -> Iterator[Block]:
    chances = result["chances"]
    intervals = result["intervals"]
    turn = position.turn
    seats = sorted(position.seats, key=lambda seat: (seat - turn) % 4)
    rows = [[COLORS[seat], percent(chances[seat]), span(intervals[seat])] for seat in seats]
    yield Table(["seat", "wins", "95% interval"], rows)
    fair = 0.5 if position.teams else 1 / len(seats)
    name = words.name(turn)
    low, high = intervals[turn]
    if low <= fair <= high:
        yield f"{name} rolls first. Its chance cannot be told apart from an equal share."
    else:
        gap = f"{100 * abs(chances[turn] - fair):.2f} points {'above' if low > fair else 'below'}"
        yield f"{name} rolls first, and stands {gap} an equal share of {fair:.1%}."


def rollout(result: dict[str, Any]) -> Iterator[Block]:
    position = Position.parse(result["position"])
    die = result["die"]
    each = " for each move" if die and len(result["moves"]) > 1 else ""
    cut = f", cut short after {words.count(result['rolls'], 'roll')}" if result["rolls"] else ""
    yield Sentences(
        [
            f"Rollout of {position}" + (f", with a {die} to play" if die else ""),
            f"{result['games']:,} games{each} by {shown(result)}{cut}, {setting(result)}, "
            f"seed {result['seed']}, with the luck taken out",
        ]
    )
    yield from (_moves if die else _seats)(result, position)
    yield from faults([result])
