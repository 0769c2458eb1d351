"""Positions for a language model to train on: from play in `LudoText-v0`, and not in the exam."""

import random
from collections.abc import Iterator
from typing import Any, NamedTuple

import gymnasium
import numpy as np

import ludo_agents
from ludo_env import Position
from ludo_env.batch import States

JUDGE = "hard"
LEAST_GAP = 0.02  # between the best and the worst move. A closer choice teaches little.
KEPT_SHARE = 0.2  # of a game's choices, since one is much like the next
EXAM_SIZE = 1000


class Exercise(NamedTuple):
    prompt: str
    position: Position
    die: int
    rewards: np.ndarray  # (4,), by pawn: minus the chance that it gives away; NaN where illegal


def _without_numbers(position: Position, die: int) -> Any:
    """What stays the same if the pawns are numbered otherwise."""
    places = tuple(tuple(sorted(pawns or ())) for pawns in position.pawns)
    return places, position.turn, position.sixes, die


def _exam_questions(rules: str, players: int) -> set[Any]:
    """An agent that takes notes sits the exam."""
    questions = set()

    class NoteTaker:
        def moves(self, states: States) -> np.ndarray:
            for row in range(len(states)):
                questions.add(_without_numbers(states.position(row), int(states.die[row])))
            return states.action_mask.argmax(axis=1)

    ludo_agents.grade(NoteTaker(), rules, players=players, decisions=EXAM_SIZE)
    return questions


def exercises(rules: str, players: int, seed: int) -> Iterator[Exercise]:
    """Without end, and each only once. The learner's seat plays well and at random by turns."""
    env = gymnasium.make("LudoText-v0", rules=rules, players=players, opponents="skill:30")
    judge = ludo_agents.load(JUDGE)
    chance = random.Random(seed)
    taken = _exam_questions(rules, players)
    prompt, info = env.reset(seed=seed)
    while True:
        (chances,) = judge.move_chances(env.unwrapped.states())
        rewards = chances - np.nanmax(chances)
        key = _without_numbers(info["position"], info["die"])
        if np.nanmin(rewards) <= -LEAST_GAP and key not in taken and chance.random() < KEPT_SHARE:
            taken.add(key)
            yield Exercise(prompt, info["position"], info["die"], rewards)

        # Of pawns that stand together it takes any, so that a pawn's number says nothing.
        best = np.flatnonzero(rewards == 0).tolist()
        pawn = chance.choice(best if chance.random() < 0.5 else info["legal"])
        prompt, _, terminated, _, info = env.step(f"Pawn {pawn}")
        if terminated:
            prompt, info = env.reset()
