"""Study Hard's own games: its calibration, the editions' claims, and the advice that it follows."""

from collections import Counter

import matplotlib.pyplot as plt
import numpy as np
from common import destination, run_sections, show, some, win_rate
from strength import HOUSE, SEED

import ludo_agents
from ludo_agents.stats.intervals import Mean, Z
from ludo_agents.value.lines import luck_of
from ludo_env import Game, Rules
from ludo_env.batch import States
from ludo_env.bots.match import CAPTURES, ROLLS, Match, Played, Starts, Watcher
from ludo_env.engine.dice import seed_key
from ludo_env.engine.moves import story
from ludo_env.engine.rules import checked_state, distinct_moves
from ludo_env.engine.switches import PRESETS
from ludo_env.support.jit import Array

HARD = ludo_agents.load("hard")


def _self_play(rules: Rules, players: int, games: int, **watchers: Watcher) -> Played:
    starts = Starts.opening(rules, players)
    key = seed_key(SEED, "arena")
    lineups = np.zeros((games, 4), np.int64)
    return Match([HARD], starts, key, np.arange(games), lineups, watchers=watchers).play()


def claims() -> None:
    def row(name: str, players: int) -> list[object]:
        rules = Rules.preset(name)
        first = Mean()
        match = _self_play(rules, players, some(8000))
        start = rules.start(players)
        first.add(match.wins[np.arange(len(match.firsts)), match.firsts])
        counts = match.tally.sum(axis=1).mean(axis=0)
        measured = win_rate({"win_rate": first.value, "interval": first.estimate().wilson()})
        forecast = 100 * HARD.win_chances(rules, [start])[0, start.turn]
        return [
            name,
            players,
            f"{counts[ROLLS]:.0f}",
            f"{counts[CAPTURES]:.1f}",
            measured,
            f"{forecast:.1f}",
        ]

    heading = ["rules", "players", "rolls", "captures", "first player wins", "by `win_chances`"]
    show(heading, (row(name, players) for name in PRESETS for players in (2, 4)))


def _forecasts(rules: Rules, players: int, games: int) -> Array:
    """For each game and tenth of the range: forecasts made, their sum, and how many came true.

    The luck of the rolls after a forecast is taken out of its outcome.
    """
    made, sums, luck = np.zeros((3, games, 4, 10))
    seats = np.array(rules.start(players).seats)

    class Forecasts:
        def __call__(self, states: States, pawns: Array) -> None:
            chances = HARD.values(states)[:, seats]
            cells = states.game[:, None], seats, np.minimum(10 * chances, 9).astype(int)
            made[cells] += 1
            sums[cells] += chances
            luck[states.game] += made[states.game] * luck_of(HARD.values, states)[:, :, None]

        def result(self, played: Played) -> Array:
            return np.array([made, sums, made * played.wins[:, :, None] - luck]).sum(axis=2)

    return _self_play(rules, players, games, forecasts=Forecasts()).found["forecasts"]


def calibration() -> None:
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")
    setups = {f"{players} players": (players, list(PRESETS)) for players in (2, 3, 4)} | {
        "teams": (4, [f"{name},teams" for name in PRESETS]),
        "house rules, 2 players": (2, [f"{name},{rule}" for name in PRESETS for rule in HOUSE]),
    }
    rows = []
    for label, (players, texts) in setups.items():
        games = some(3000 // len(texts), 20)
        parts = [_forecasts(Rules.parse(text), players, games) for text in texts]
        made, sums, won = np.concatenate(parts, axis=1)
        scale = 100 / made.sum(axis=0)
        forecast = scale * sums.sum(axis=0)
        gap = scale * (won - sums).sum(axis=0)
        half = Z * scale * np.linalg.norm(won - sums - made * gap / 100, axis=0)
        left.plot(forecast, forecast + gap, "o-", label=label, markersize=4)
        right.plot(forecast, gap, "o-", markersize=4)
        worst = np.abs(gap).argmax()
        rows.append([label, f"{abs(gap[worst]):.1f} ± {half[worst]:.1f}"])
    left.plot([0, 100], [0, 100], ":", color="grey")
    left.set(
        xlabel="forecast chance, %", ylabel="games won, %", title="Hard's win_chances in self-play"
    )
    left.legend()
    right.axhspan(-1, 1, color="grey", alpha=0.15)
    right.set(xlabel="forecast chance, %", ylabel="won less forecast, points", ylim=(-3, 3))
    figure.savefig(destination("docs/images/calibration.png"), dpi=90)
    show(["", "largest gap in a tenth, points"], rows)


def _traits(game: Game, pawn: int) -> dict[str, bool | None]:
    """Whether a move follows each piece of advice; None where the advice is not about it."""
    state = checked_state(game.rules, game.position)
    told = story(state, game.die, pawn)
    move = told.move
    lost = [state[4 * seat + index] for seat, index in told.victims]
    before_a_column = 6 <= move.target % 13 <= 11 and move.target < 45
    pawns = game.position.pawns[told.owner]
    seat = told.owner
    passes_a_yard = any(
        0 <= move.origin < 13 * gap < move.target and -1 in game.position.pawns[(seat + gap) % 4]
        for gap in (1, 2, 3)
    )
    stakes = lost, told.attackers_before, told.attackers_after, told.threatens, passes_a_yard
    shelters = told.starts_safe, move.lands_safe, told.forms_block, told.breaks_block
    is_quiet = min(pawns) >= 0 and move.target <= 50 and not any(stakes + shelters)
    return {
        "bring a pawn out": move.comes_out,
        "do not stop within reach": not told.attackers_after,
        "form a block": told.forms_block,
        "form one within six squares before a column": told.forms_block and before_a_column,
        "capture the pawn that has come furthest": max(lost, default=None),
        "slip a chased pawn into the column": told.attackers_before > 0 and move.leaves_track,
        "move a track pawn, not one in the column": move.origin <= 50,
        "land on a star or a start square": move.lands_safe and not move.comes_out,
        "threaten a capture": told.threatens,
        "take a capture": bool(lost),
        "come home by an exact roll": move.comes_home,
        "earn another roll": move.rolls_again,
        "do not pass the start square of a yard with pawns": not passes_a_yard,
        "with nothing at stake, move the last pawn": move.origin == min(pawns)
        if is_quiet
        else None,
    }


def advice() -> None:
    """How often Hard follows each, among the decisions where it could go either way."""
    cells: dict[str, list[str]] = {}
    for rules in ("classic", "star"):
        offered = Counter()
        followed = Counter()
        by_chance = Counter()
        for seed in range(some(150, 1)):
            game = Game(rules, 4, SEED + seed)
            while game.winner is None:
                die = game.roll()
                (choice,) = HARD.choose(rules, [game.position], [die])
                pawns = distinct_moves(game.rules, game.position, die)
                traits = {pawn: _traits(game, pawn) for pawn in pawns} if len(pawns) > 1 else {}
                for name in traits.get(choice, ()):
                    values = [move[name] for move in traits.values() if move[name] is not None]
                    cells.setdefault(name, [])
                    if len(set(values)) > 1 and traits[choice][name] is not None:
                        offered[name] += 1
                        followed[name] += traits[choice][name] == max(values)
                        by_chance[name] += values.count(max(values)) / len(values)
                game.move(choice)
        for name, row in cells.items():
            count = offered[name]
            row.append(
                f"{followed[name] / count:.0%} ({by_chance[name] / count:.0%}) of {count:,}"
                if count
                else ""
            )
    show(["advice", "classic", "star"], ([name, *row] for name, row in cells.items()))


if __name__ == "__main__":
    run_sections(__doc__, [calibration, claims, advice])
