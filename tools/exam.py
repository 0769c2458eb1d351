"""Make the exam: choose questions on which scores follow strength, and label them by rollouts.

Questions drawn by chance flatter blind habits. Always moving the rearmost pawn, say, is seldom
wrong in other players' games, and ruinous in its own. So each question is the one, of a few
drawn by chance, that brings some known players' scores closest to what they earn in games.

With the defaults, this makes the shipped edition again.
"""

import argparse
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import ludo_agents
from ludo_agents.catalog import as_bot
from ludo_agents.measures.mistakes import KINDS, kinds_of
from ludo_agents.measures.papers import EDITION, FILE_NAME, FORMAT, PLAYERS, Paper
from ludo_agents.stats.intervals import Z
from ludo_env import Rules
from ludo_env.batch import States
from ludo_env.bots.match import Match, Played, Starts
from ludo_env.engine.dice import seed_key
from ludo_env.engine.switches import PRESETS
from ludo_env.support.files import write_atomically
from ludo_env.support.jit import Array
from ludo_env.support.progress import bar

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "benchmarks"))

from odd_scripts import BY_NUMBER, BY_PLACE  # noqa: E402

DIAL = range(0, 101, 20)
# The players to whom a paper is fitted. Each seat of the games that supply it draws one of them.
KNOWN = {"random": "random", **{f"skill:{skill}": f"skill:{skill}" for skill in DIAL}, **BY_PLACE}
YARDSTICK = "skill:50"  # against which they show their strength

SCOUT = "hard-3+1"  # its chances choose the questions, so that no label's own error does
LEAST_GAP = 0.01  # between the best and the worst move. Less does not matter.
MOST_GAP = 0.15  # more would let one question swamp a paper
KINDS_IN_TURN = ("capture", "race", "escape", "race", "coming_out", "race")
CANDIDATES = 12  # in the pool, for each question
SHORTLIST = 30  # of those, drawn by chance, from which each question is chosen
DRAWS = 8  # of each known player's answer, since some play by chance
BATCH = 2000  # games

AGENT = "hard-3"  # plays and judges the rollouts


class OneChoiceEach:
    """Watches games, and keeps one of each game's choices, every one with the same chance."""

    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        self.seen = np.zeros(BATCH)  # by a game's place in the match: its choices so far
        self.kept: dict[int, States] = {}  # by game

    def __call__(self, states: States, pawns: Array) -> None:
        moves = np.bincount(states.afterstates(distinct=True).rows, minlength=len(states))
        states = states[moves > 1]
        games = states.game
        self.seen[games] += 1
        for row in np.flatnonzero(self.random.random(len(states)) * self.seen[games] < 1):
            self.kept[int(games[row])] = states[row]

    def result(self, played: Played) -> States:
        return States.concatenate(self.kept[game] for game in sorted(self.kept))


def renumbered(rules: Rules, states: States, random: np.random.Generator) -> States:
    """Each seat's pawns in a random order. In a game, a pawn's number tells how early it left."""
    return States(
        rules, random.permuted(states.pawns, axis=2), states.turn, states.sixes, states.die
    )


def candidates(rules: Rules, players: int, count: int, key: int) -> States:
    """At least so many choices that matter, each from a game of its own."""
    random = np.random.default_rng(key)
    bots = [as_bot(agent) for agent in KNOWN.values()]
    scout = ludo_agents.load(SCOUT)
    found = States.concatenate([])
    first_game = 0
    while len(found) < count:
        lineups = random.integers(len(bots), size=(BATCH, 4))
        dice = first_game + np.arange(BATCH)
        match = Match(bots, Starts.opening(rules, players), key, dice, lineups)
        match.watchers["choices"] = OneChoiceEach(random)
        choices = renumbered(rules, match.play().found["choices"], random)
        chances = scout.move_chances(choices)
        gaps = np.nanmax(chances, axis=1) - np.nanmin(chances, axis=1)
        found = States.concatenate([found, choices[(gaps >= LEAST_GAP) & (gaps <= MOST_GAP)]])
        first_game += BATCH
    return found


def points_lost(agent: Any, states: States, chances: Array) -> Array:
    """(rows,): what an agent gives away on average, by each move's chance (rows, 4)."""
    player = ludo_agents.load(agent, seed=0)
    rows = np.arange(len(states))
    kept = np.mean([chances[rows, player.moves(states)] for _ in range(DRAWS)], axis=0)
    return 100 * (np.nanmax(chances, axis=1) - kept)


def strength(agent: Any, rules: Rules, players: int, games: int, key: int) -> float:
    """The log-odds of its win against a table of the yardstick."""
    result = ludo_agents.arena([agent, *[YARDSTICK] * (players - 1)], rules, games, key)
    rate = np.clip(result["agents"][0]["win_rate"], 0.001, 0.999)
    return float(np.log(rate / (1 - rate)))


def misfits(rules: Rules, players: int, pool: States, games: int, key: int) -> Array:
    """(candidates, agents): how many points more each known agent loses there than it deserves.

    The deserved scores lie on the straight line, by strength, from `random`'s to the best player's.
    A habit that goes by pawn numbers deserves `random`'s.
    """
    chances = ludo_agents.load(SCOUT).move_chances(pool)
    lost = {name: points_lost(agent, pool, chances) for name, agent in (KNOWN | BY_NUMBER).items()}
    # Exactly, in place of a few draws.
    lost["random"] = 100 * (np.nanmax(chances, axis=1) - np.nanmean(chances, axis=1))
    strengths = {name: strength(agent, rules, players, games, key) for name, agent in KNOWN.items()}
    ends = "random", "skill:100"
    line = np.polyfit([strengths[end] for end in ends], [lost[end].mean() for end in ends], deg=1)
    strengths |= dict.fromkeys(BY_NUMBER, strengths["random"])
    deserved = [np.polyval(line, strengths[name]) for name in lost]
    return np.column_stack(list(lost.values())) - deserved


def chosen(pool: States, misfit: Array, count: int, key: int) -> States:
    """The questions in their order. Since each evens out those before it, any first few will do."""
    random = np.random.default_rng(key)
    kinds = kinds_of(pool)
    total = np.zeros(misfit.shape[1])  # by agent, over the questions so far
    rows: list[int] = []
    for kind in itertools.islice(itertools.cycle(KINDS_IN_TURN), count):
        unused = np.setdiff1d(np.flatnonzero(kinds == KINDS.index(kind)), rows)
        shortlist = random.choice(unused, SHORTLIST)
        best = shortlist[np.square(total + misfit[shortlist]).sum(axis=1).argmin()]
        total += misfit[best]
        rows.append(best)
    return pool[rows]


def labels(questions: States, games: int, rolls: int, key: int) -> Iterator[tuple[Array, Array]]:
    """For each question, by pawn: the chances, and the errors of their distances from the best."""
    agent = ludo_agents.load(AGENT)
    for row in range(len(questions)):
        where = questions.rules(row), questions.position(row), int(questions.die[row])
        how = {"agent": agent, "judge": agent, "games": games, "rolls": rolls, "threads": 1}
        places = questions.pawns[row, questions.turn[row]]
        chances = np.full(4, np.nan)
        errors = np.zeros(4)
        for move in ludo_agents.rollout(*where, seed=key + row, **how)["moves"]:
            together = places == places[move["pawn"]]
            chances[together] = move["chance"]
            errors[together] = (move["behind_interval"][1] - move["behind"]) / Z
        yield chances, errors


def key_of(preset: str, players: int) -> int:
    return seed_key(EDITION, f"exam {preset} {players}")


def make_paper(preset: str, players: int, arguments: argparse.Namespace) -> Paper:
    rules = Rules.preset(preset)
    key = key_of(preset, players)
    pool = candidates(rules, players, CANDIDATES * arguments.decisions, key)
    misfit = misfits(rules, players, pool, arguments.arena_games, key)
    questions = chosen(pool, misfit, arguments.decisions, key)
    labelled = labels(questions, arguments.games, arguments.rolls, key)
    labelled = bar(True, labelled, desc=f"{preset}, {players}", total=len(questions))
    chances, errors = map(np.array, zip(*labelled, strict=True))
    return Paper(questions, chances, errors)


def dial_scores(paper: Paper) -> list[float]:
    lost = [points_lost(f"skill:{skill}", paper.states, paper.chances) for skill in DIAL]
    return [round(float(points.mean()), 4) for points in lost]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=1000, help="in each paper")
    parser.add_argument("--arena-games", type=int, default=6000, help="for each known player")
    parser.add_argument("--games", type=int, default=72, help="for each move's label")
    parser.add_argument("--rolls", type=int, default=16, help="in each of those games")
    parser.add_argument("--out", type=Path, default=ROOT / "checkpoints" / FILE_NAME)
    arguments = parser.parse_args()
    tensors = {}
    dial = {}
    for preset, players in itertools.product(PRESETS, PLAYERS):
        paper = make_paper(preset, players, arguments)
        tensors |= paper.tensors(preset, players)
        dial[f"{preset}.{players}"] = dial_scores(paper)
    details = {"edition": EDITION, "agent": AGENT, "games": arguments.games}
    details |= {"rolls": arguments.rolls, "dial": dial}
    write_atomically(arguments.out, FORMAT.pack(tensors, details))


if __name__ == "__main__":
    main()
