"""Measure rollouts, and print the tables of docs/results.md."""

import time

import numpy as np
from common import run_sections, show, some
from strength import SEED

import ludo_agents
from ludo_env import Game, Rules
from ludo_env.engine.rules import distinct_moves

POSITION = "red=28,9,y,y green=8,20,y,y turn=red"


def rollout_time() -> None:
    def row(rolls: int | None) -> list[object]:
        start = time.perf_counter()
        moves = ludo_agents.rollout("star", POSITION, 6, games=some(1296), rolls=rolls)["moves"]
        widest = max(move["interval"][1] - move["chance"] for move in moves)
        return [rolls or "to the end", f"{time.perf_counter() - start:.1f}", f"±{100 * widest:.2f}"]

    ludo_agents.rollout("star", POSITION, 6, games=100, rolls=2)  # it compiles
    show(["rolls", "seconds", "widest interval, points"], map(row, (None, 16)))


def coverage() -> None:
    """How often the intervals hold the solved game's values, in one choice from each game."""
    rules = Rules.parse("star,pawns=2")
    random = np.random.default_rng(SEED)
    perfect = ludo_agents.load("perfect")
    hard = ludo_agents.load("hard")
    choices = []
    for seed in range(some(200, 2)):
        game = Game(rules, 2, SEED + seed)
        while game.winner is None:
            game.roll()
            game.move(random.choice(game.legal_moves) if game.legal_moves else None)
        met = [(at, die) for at, die, _ in game.turns if len(distinct_moves(rules, at, die)) > 1]
        choices += [met[random.integers(len(met))]] if met else []

    def row(agent: ludo_agents.Agent, games: int) -> list[object]:
        chances = []
        gaps = []
        for seed, (position, die) in enumerate(choices):
            truth = perfect.move_chances(rules, [position], [die])[0]
            how = {"agent": agent, "judge": hard, "games": games, "seed": SEED + seed}
            best, other = ludo_agents.rollout(rules, position, die, **how)["moves"]
            chances += [
                m["interval"][0] <= truth[m["pawn"]] <= m["interval"][1] for m in (best, other)
            ]
            low, high = other["behind_interval"]
            gaps.append(low <= truth[best["pawn"]] - truth[other["pawn"]] <= high)
        return [agent.name, games, *(f"{sum(held)} of {len(held)}" for held in (chances, gaps))]

    rows = (row(agent, some(108)) for agent in (perfect, hard))
    show(["agent", "games", "chances held", "distances held"], rows)


if __name__ == "__main__":
    run_sections(__doc__, [rollout_time, coverage])
