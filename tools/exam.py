"""Make the exam: draw choices from games of mixed skill, and label their moves by rollouts.

With the defaults, this makes the shipped edition again.
"""

import argparse
import itertools
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import ludo_agents
from ludo_agents.measures.exam import EDITION, FILE_NAME, FORMAT, PLAYERS, Paper
from ludo_agents.measures.mistakes import KINDS, kinds_of
from ludo_agents.stats.intervals import Z
from ludo_env import Rules
from ludo_env.batch import States
from ludo_env.bots.match import Match, Played, Starts
from ludo_env.engine.dice import seed_key
from ludo_env.engine.switches import PRESETS
from ludo_env.support.files import write_atomically
from ludo_env.support.jit import Array
from ludo_env.support.progress import bar

SKILLS = ("random", "easy-1", "normal-2", "heuristic", "hard-2")  # each seat draws one
AGENT = "hard-2"  # plays and judges the rollouts
# A short rollout, on dice of its own, must put so much between a choice's best and worst move.
# Less does not matter, and more would let one decision swamp a paper.
PILOT_GAMES, PILOT_ROLLS, LEAST, MOST = 6, 8, 0.01, 0.15
TURNS = ("capture", "race", "escape", "race", "coming_out", "race")  # the kinds, over and over
BATCH = 500  # games


class OneChoiceEach:
    """Watches games, and keeps one of each game's choices, every one with the same chance."""

    def __init__(self, random: np.random.Generator) -> None:
        self.random, self.seen = random, np.zeros(BATCH)
        self.kept: dict[int, States] = {}

    def __call__(self, states: States, pawns: Array) -> None:
        states = states[
            np.bincount(states.afterstates(distinct=True).rows, minlength=len(states)) > 1
        ]
        self.seen[states.game] += 1
        for row in np.flatnonzero(self.random.random(len(states)) * self.seen[states.game] < 1):
            self.kept[int(states.game[row])] = states[row]

    def result(self, played: Played) -> list[States]:
        return [self.kept[game] for game in sorted(self.kept)]


def choices(rules: Rules, players: int, key: int) -> Iterator[States]:
    bots, random = list(map(ludo_agents.load, SKILLS)), np.random.default_rng(key)
    for first in itertools.count(0, BATCH):
        dice, lineups = first + np.arange(BATCH), random.integers(len(bots), size=(BATCH, 4))
        match = Match(bots, Starts.opening(rules, players), key, dice, lineups)
        match.watchers["choices"] = OneChoiceEach(random)
        yield from match.play().found["choices"]


def labelled(preset: str, players: int, games: int, rolls: int) -> Iterator[Paper]:
    """Papers of one decision each, without end."""
    key, agent = seed_key(EDITION, f"exam {preset} {players}"), ludo_agents.load(AGENT)
    seeds = itertools.count(key)

    def moves(state: States, games: int, rolls: int) -> list[dict]:
        where = preset, state.position(0), int(state.die[0])
        how = {"agent": agent, "judge": agent, "games": games, "rolls": rolls, "threads": 1}
        return ludo_agents.rollout(*where, seed=next(seeds), **how)["moves"]

    stream, waiting = choices(Rules.preset(preset), players, key), defaultdict(deque)

    def candidates(kind: str) -> Iterator[States]:
        while True:
            while not waiting[kind]:
                state = next(stream)
                waiting[KINDS[kinds_of(state)[0]]].append(state)
            yield waiting[kind].popleft()

    for kind in itertools.cycle(TURNS):
        gaps = (
            (own, moves(own, PILOT_GAMES, PILOT_ROLLS)[-1]["behind"]) for own in candidates(kind)
        )
        state = next(own for own, gap in gaps if LEAST <= gap <= MOST)
        chances, errors, places = *np.zeros((2, 1, 4)), state.pawns[0, state.turn[0]]
        for move in moves(state, games, rolls):
            together = places == places[move["pawn"]]
            chances[0, together] = move["chance"]
            errors[0, together] = (move["behind_interval"][1] - move["behind"]) / Z
        yield Paper(state, chances, errors)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=1000, help="in each paper")
    parser.add_argument("--games", type=int, default=72, help="for each move's label")
    parser.add_argument("--rolls", type=int, default=16, help="in each of those games")
    parser.add_argument(
        "--out", type=Path, default=Path(__file__).parents[1] / "checkpoints" / FILE_NAME
    )
    count, games, rolls, out = vars(parser.parse_args()).values()
    tensors = {}
    for preset, players in itertools.product(PRESETS, PLAYERS):
        found = itertools.islice(labelled(preset, players, games, rolls), count)
        states, *labels = zip(
            *bar(True, found, desc=f"{preset}, {players}", total=count), strict=True
        )
        paper = Paper(States.concatenate(states), *map(np.concatenate, labels))
        tensors |= paper.tensors(preset, players)
    details = {"edition": EDITION, "agent": AGENT, "games": games, "rolls": rolls}
    write_atomically(out, FORMAT.pack(tensors, details))
