"""Measure rollouts and the exam, and print the tables of docs/results.md."""

import itertools
import time

import numpy as np
from common import run_sections, show, some
from strength import SEED

import ludo_agents
from ludo_agents.measures.exam import FILE_NAME, PLAYERS, read_paper
from ludo_agents.storage import shipped_file
from ludo_env import Game, Rules
from ludo_env.engine.rules import distinct_moves
from ludo_env.engine.switches import PRESETS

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
    rules, random = Rules.parse("star,pawns=2"), np.random.default_rng(SEED)
    perfect, hard, choices = ludo_agents.load("perfect"), ludo_agents.load("hard"), []
    for seed in range(some(200, 2)):
        game = Game(rules, 2, SEED + seed)
        while game.winner is None:
            game.roll()
            game.move(random.choice(game.legal_moves) if game.legal_moves else None)
        own = [(at, die) for at, die, _ in game.turns if len(distinct_moves(rules, at, die)) > 1]
        choices += [own[random.integers(len(own))]] if own else []

    def row(agent: ludo_agents.Agent, games: int) -> list[object]:
        chances, gaps = [], []
        for seed, (position, die) in enumerate(choices):
            truth = perfect.move_chances(rules, [position], [die])[0]
            how = {"agent": agent, "judge": hard, "games": games, "seed": SEED + seed}
            best, other = ludo_agents.rollout(rules, position, die, **how)["moves"]
            chances += [
                m["interval"][0] <= truth[m["pawn"]] <= m["interval"][1] for m in (best, other)
            ]
            low, high = other["behind_interval"]
            gaps.append(low <= truth[best["pawn"]] - truth[other["pawn"]] <= high)
        return [agent.name, games, *(f"{sum(own)} of {len(own)}" for own in (chances, gaps))]

    rows = (row(agent, some(108)) for agent in (perfect, hard))
    show(["agent", "games", "chances held", "distances held"], rows)


def exam() -> None:
    def cell(name: str, preset: str, players: int) -> str:
        result = ludo_agents.grade(name, preset, seed=SEED, players=players, decisions=200)
        return "{:.2f} ({:.2f}-{:.2f})".format(result["points_per_decision"], *result["interval"])

    names = "random", "heuristic", "hard"
    papers = itertools.product(PRESETS, PLAYERS)
    show(["paper", *names], ([f"{p}, {n}", *(cell(a, p, n) for a in names)] for p, n in papers))


def label_noise() -> None:
    """Against labels from other dice, and from games that are three times as long."""
    hard = ludo_agents.load("hard-2")

    def row(players: int) -> list[object]:
        stated, gaps, charged = [], [], []
        for preset in PRESETS:
            with shipped_file(FILE_NAME) as path:
                (states, chances, errors), about = read_paper(path, preset, players)
            stated += errors[errors > 0].tolist()
            for at in range(some(20, 1)):
                how = {
                    "agent": hard,
                    "judge": hard,
                    "games": some(144),
                    "rolls": 3 * about["rolls"],
                }
                where = preset, states.position(at), states.die[at]
                best, *others = ludo_agents.rollout(*where, seed=SEED + at, **how)["moves"]
                own = chances[at, best["pawn"]] - chances[at]
                gaps += [own[move["pawn"]] - move["behind"] for move in others]
                charged.append(-np.nanmin(own))
        spreads = (f"{100 * np.sqrt(np.mean(np.square(own))):.2f}" for own in (stated, gaps))
        return [players, *spreads, f"{100 * np.mean(charged):.3f}"]

    heading = ["players", "standard error", "gap to the longer rollout", "charged to its best move"]
    show(heading, map(row, PLAYERS))


if __name__ == "__main__":
    run_sections(__doc__, [rollout_time, coverage, exam, label_noise])
