"""The review of a game, as text for the command line and for the screen."""

from collections.abc import Mapping, Sequence

import numpy as np
from rich.text import Text

from ludo_cli.coach import hints, words
from ludo_cli.coach.analysis import Analysis, analyse
from ludo_cli.palette import BRIGHT
from ludo_env import Game
from ludo_env.support.jit import Array

MISTAKES = 5
LEAST_COST = 0.005  # smaller differences are within the coach's own error
BARS = " ▁▂▃▄▅▆▇█"
PLAIN_BARS = "  ..:::##"


def _chart(chances: Array, width: int, height: int, style: str, bars: str) -> Text:
    columns = np.interp(np.linspace(0, len(chances) - 1, width), range(len(chances)), chances)
    eighths = np.rint(columns * height * 8).astype(int)
    text = Text()
    for row in reversed(range(height)):
        text.append({height - 1: "100% |", 0: "  0% |"}.get(row, "     |"), "dim")
        text.append("".join(bars[fill] for fill in np.clip(eighths - 8 * row, 0, 8)) + "\n", style)
    return text


def _mistakes(game: Game, analysis: Analysis, seat: int) -> Text:
    rolls = analysis.costliest(seat, MISTAKES, LEAST_COST)
    text = Text("Costliest moves\n" if rolls else "No move gave away half a point or more.\n")
    for roll in rolls:
        position, die, pawn = game.turns[roll]
        played, better = (
            hints.describe(game.rules, position, die, int(choice or 0))
            for choice in (pawn, analysis.best[roll])
        )
        text.append(
            f"  Roll {roll + 1}, a {die}: {100 * analysis.moves[roll, seat]:+.1f} points\n", "bold"
        )
        text.append(f"    played {played}\n    better {better}\n")
    return text


def review(
    game: Game, titles: Mapping[int, str], focus: Sequence[int], width: int, plain: bool = False
) -> Text:
    """Everyone's chances over the game; then the luck, skill and mistakes of the seats in focus."""
    analysis, width = analyse(game), max(20, min(width, 100) - 7)
    outcome = (
        "unfinished"
        if game.winner is None
        else f"{' and '.join(titles[seat] for seat in game.winners)} won"
    )
    text = Text(f"Review: {game.rules}, {len(game.turns)} rolls, {outcome}\n")
    for seat, title in titles.items():
        text.append(f"\n{title}: chance to win\n", f"bold {BRIGHT[seat]}")
        height = 6 if seat in focus and len(focus) <= 2 else 3
        text += _chart(
            analysis.chances[:, seat], width, height, BRIGHT[seat], PLAIN_BARS if plain else BARS
        )
    text.append(" " * 6 + "roll 1".ljust(width - 5) + f"{len(game.turns):>5}\n", "dim")
    for seat in focus:
        start, end = analysis.chances[[0, -1], seat]
        text.append(
            f"\n{words.name(seat)} went from {start:.0%} to {end:.0%}\n", f"bold {BRIGHT[seat]}"
        )
        labels = {"luck": "luck of the dice", "own moves": "skill: own moves"}
        for cause, change in analysis.split(seat).items():
            text.append(f"  {labels.get(cause, cause):<17}{100 * change:+7.1f} points\n")
        text += _mistakes(game, analysis, seat)
    text.rstrip()
    return text
