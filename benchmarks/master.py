"""Measure Master: its strength, its time, and what it and Hard give away. This takes hours."""

import time

import numpy as np
from common import run_sections, show, some, win_rate
from strength import SEED, against

import ludo_agents
from ludo_env import Game, Rules
from ludo_env.engine.game import Turn
from ludo_env.engine.rules import distinct_moves

TABLES = {
    "against three, classic": (4, "classic", 1400),
    "against three, star": (4, "star", 1400),
    "against one, star": (2, "star", 600),
    "team against team, star": (4, "star,teams", 300),
}


def strength() -> None:
    """Against hard-2, with the luck taken out."""

    def row(label: str, players: int, rules: str, games: int) -> list[object]:
        entry = against("master-1", "hard-2", players, rules, games, luck=True)
        return [label, entry["games"], win_rate(entry["without_luck"])]

    show(["", "games", "wins"], (row(label, *table) for label, table in TABLES.items()))


def _turns(agent: ludo_agents.Agent, players: int, games: int) -> list[tuple[Turn, float]]:
    """Every roll of an agent's games against itself under star, with the seconds for its answer."""
    found = []
    for number in range(games):
        game = Game(f"star,pawns={some(4, 2)}", players, SEED + number)
        while game.winner is None:
            die, start = game.roll(), time.perf_counter()
            game.move(*agent.choose(game.rules, [game.position], [die]))
            found.append((game.turns[-1], time.perf_counter() - start))
    return found


def seconds() -> None:
    """On one core, one decision at a time."""
    master, games = ludo_agents.load("master-1"), some(4, 1)
    _turns(master, 2, 1)  # it compiles

    def row(players: int) -> list[object]:
        times = [seconds for _, seconds in _turns(master, players, games)]
        return [players, f"{sum(times) / games / players:.2f}", f"{max(times):.2f}"]

    show(["players", "for one seat's game", "the slowest answer"], map(row, (2, 4)))


def given_away() -> None:
    """Points in a game, against the move of a longer rollout. Other dice judge what that chose."""
    agents = [ludo_agents.load(name) for name in ("hard-2", "master-1")]
    rules, games = Rules.parse("star"), some(100, 1)

    def chances(turn: Turn, seed: int) -> dict[int, float]:
        how = {"agent": agents[0], "judge": agents[0], "games": some(216), "rolls": some(24)}
        moves = ludo_agents.rollout(rules, turn.position, turn.die, seed=seed, **how)["moves"]
        return {move["pawn"]: move["chance"] for move in moves}

    def row(players: int) -> list[object]:
        turns = (turn for turn, _ in _turns(agents[0], players, games))
        choices = [turn for turn in turns if len(distinct_moves(rules, *turn[:2])) > 1]
        lost = np.zeros((some(1000, 2), len(agents)))
        for index, at in enumerate(
            np.random.default_rng(SEED).integers(len(choices), size=len(lost))
        ):
            turn = choices[at]
            pawns = [agent.choose(rules, [turn.position], [turn.die])[0] for agent in agents]
            if {best := next(iter(chances(turn, 2 * index)))} != set(pawns):
                judged = chances(turn, 2 * index + 1)
                lost[index] = [judged[best] - judged[pawn] for pawn in pawns]
        lost *= 100 * len(choices) / games / players
        halves = 1.96 * lost.std(axis=0) / np.sqrt(len(lost))
        return [
            players,
            *(f"{m:.1f} ± {h:.1f}" for m, h in zip(lost.mean(axis=0), halves, strict=True)),
        ]

    show(["players", *(f"`{agent.name}`" for agent in agents)], map(row, (2, 4)))


if __name__ == "__main__":
    run_sections(__doc__, [strength, seconds, given_away])
