"""Plot each shipped player's strength against its time for a move, at two players under star."""

import matplotlib.pyplot as plt
from common import destination, show, some, win_rate
from strength import SEED

import ludo_agents

GAMES = dict.fromkeys(("random", "heuristic", "easy", "normal", "swift", "hard-1", "hard"), 2000)
GAMES |= {"expert": 600, "master": 100}


def measured(name: str) -> dict:
    """Against Hard, on one core."""
    table = [name, "hard"]
    ludo_agents.arena(table, "star,pawns=2", some(128) if GAMES[name] > 128 else 2)  # it compiles
    return ludo_agents.arena(table, "star", some(GAMES[name]), SEED, judge="swift")["agents"][0]


if __name__ == "__main__":
    entries = {name: measured(name) for name in GAMES}
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for number, (name, entry) in enumerate(entries.items()):
        found = entry["without_luck"]
        seconds = entry["seconds_per_move"]
        rate = 100 * found["win_rate"]
        half = 100 * (found["interval"][1] - found["win_rate"])
        axes.errorbar(seconds, rate, half, fmt="o", color="C0")
        offset = (6, 5) if number % 2 == 0 else (6, -12)
        axes.annotate(name, (seconds, rate), offset, textcoords="offset points")
    axes.axhline(50, color="grey", linestyle=":")
    axes.set(xscale="log", xlabel="seconds for a move, in a batch on one core")
    axes.set(ylabel="wins against Hard, %", title="Two players under star")
    axes.margins(x=0.12, y=0.1)
    figure.savefig(destination("docs/images/strength.png"), dpi=90)
    rows = (
        [
            f"`{name}`",
            e["games"],
            win_rate(e["without_luck"]),
            f"{1e6 * e['seconds_per_move']:,.2f}",
        ]
        for name, e in entries.items()
    )
    show(["", "games", "wins against `hard`", "microseconds a move"], rows)
