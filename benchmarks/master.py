"""Measure Master: its strength, its time, and what it and Hard give away. This takes hours."""

import time

import numpy as np
from common import run_sections, show, some, win_rate
from strength import SEED, against

import ludo_agents
from ludo_agents.value.lines import Lines, Luck, worths
from ludo_agents.value.search import Moves
from ludo_env import Game, Rules
from ludo_env.batch import States
from ludo_env.bots.match import Match
from ludo_env.engine.game import Turn
from ludo_env.engine.rules import distinct_moves

ROLLS = 32  # in each game of the longer rollout
WITHIN = 0.03  # a move that is further behind by Hard's estimate is taken to be worse
TABLES = {
    "against three, classic": (4, "classic", 920),
    "against three, star": (4, "star", 1280),
    "against one, star": (2, "star", 400),
    "team against team, star": (4, "star,teams", 200),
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
            die = game.roll()
            start = time.perf_counter()
            game.move(*agent.choose(game.rules, [game.position], [die]))
            found.append((game.turns[-1], time.perf_counter() - start))
    return found


def seconds() -> None:
    """On one core, one decision at a time."""
    master = ludo_agents.load("master-1")
    games = some(4, 1)
    master.warm_up()

    def row(players: int) -> list[object]:
        times = [seconds for _, seconds in _turns(master, players, games)]
        return [players, f"{sum(times) / games / players:.2f}", f"{max(times):.2f}"]

    show(["players", "for one seat's game", "the slowest answer"], map(row, (2, 4)))


def given_away() -> None:
    """Points in a game, against the move of a longer rollout. Other dice judge what that chose."""
    hard, master, swift = map(ludo_agents.load, ("hard-2", "master-1", "swift-1"))
    rules = Rules.parse("star")
    games = some(60, 1)

    def rolled_out(starts: States, seat: int, key: int) -> np.ndarray:
        """Hard plays and judges the end. Swift measures the luck, which is five times quicker."""
        lines = Lines.of(starts, np.full(len(starts), key << 32), range(some(648, 6)), ROLLS)
        match = Match([hard], lines.starts, SEED, lines.dice, lines.lineups, judge=hard.values)
        match.watchers["luck"] = Luck(len(lines.dice), swift.values)
        return worths(match.play(), len(starts))[:, :, seat].mean(axis=0)

    def lost(turn: Turn, number: int) -> list[float]:
        state = States.of(rules, [turn.position], [turn.die])
        seat = turn.position.turn
        moves = Moves(hard.values, state)
        played = [agent.moves(state)[0] for agent in (hard, master)]
        close = moves.pawns[moves.chances > moves.chances.max() - WITHIN]
        pawns = sorted({*close, *played})
        if len(pawns) > 1:
            starts = state[[0] * len(pawns)].play(pawns)
            best = pawns[rolled_out(starts, seat, 2 * number).argmax()]
            rivals = sorted({best, *played})
            if len(rivals) > 1:
                starts = state[[0] * len(rivals)].play(rivals)
                judged = dict(zip(rivals, rolled_out(starts, seat, 2 * number + 1), strict=True))
                return [judged[best] - judged[pawn] for pawn in played]
        return [0, 0]

    def row(players: int) -> list[object]:
        turns = (turn for turn, _ in _turns(hard, players, games))
        choices = [turn for turn in turns if len(distinct_moves(rules, *turn[:2])) > 1]
        sample = np.random.default_rng(SEED).permutation(len(choices))[: some(600, 2)]
        each_game = len(choices) / (games * players)
        points = np.array([lost(choices[at], at) for at in sample]) * 100 * each_game
        halves = 1.96 * points.std(axis=0) / np.sqrt(len(points))
        return [players, *map("{:.1f} ± {:.1f}".format, points.mean(axis=0), halves)]

    show(["players", "`hard-2`", "`master-1`"], map(row, (2, 4)))


if __name__ == "__main__":
    run_sections(__doc__, [strength, seconds, given_away])
