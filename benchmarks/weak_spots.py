"""Look for the shipped networks' weak spots: wrong chances, and habits that an opponent can use."""

import tempfile
from pathlib import Path

import numpy as np
from common import run_sections, show, some, win_rate
from strength import SEED, against

import ludo_agents
import ludo_train
from ludo_env import Game, Position
from ludo_env.engine.switches import PRESETS

SEATINGS = {"opposite": ("red", "green"), "neighbours": ("red", "blue")}
Z = 1.96  # standard errors to each side of an interval


def _position_from_play(player: ludo_agents.Agent, game: Game, draw: float) -> Position:
    """The game is played to its end. `draw`, from 0 to 1, picks one of its positions."""
    while game.winner is None:
        die = game.roll()
        game.move(*player.choose(game.rules, [game.position], [die]))
    return game.turns[int(draw * len(game.turns))].position


def gaps_to_rollouts(rules: str, seats: tuple[str, ...], names: list[str]) -> list[str]:
    """For each player, how far red's chance is from that of full rollouts by the first player."""
    players = [ludo_agents.load(name) for name in names]
    draws = np.random.default_rng(SEED).random(some(200, 2))
    gaps = []  # (positions, players), in points
    errors = []  # (positions,): the standard error of each rollout, in points
    for number, draw in enumerate(draws):
        position = _position_from_play(players[0], Game(rules, seats, SEED + number), draw)
        result = ludo_agents.rollout(
            rules, position, agent=players[0], judge="swift-1", games=some(324), seed=SEED + number
        )
        chances = np.array([player.win_chances(rules, [position])[0, 0] for player in players])
        gaps.append(100 * (chances - result["chances"][0]))
        low, high = result["intervals"][0]
        errors.append(100 * (high - low) / (2 * Z))
    typical = np.sqrt(np.mean(np.square(gaps), axis=0))
    worst = np.abs(gaps).max(axis=0)
    noise = np.sqrt(np.mean(np.square(errors)))
    return [*map("{:.2f}, at worst {:.1f}".format, typical, worst), f"{noise:.2f}"]


def chances() -> None:
    """The root mean square of the gaps, which includes the rollouts' own error."""
    names = ["hard-3", "hard-2"]
    rows = (
        [f"{rules}, {seating}", *gaps_to_rollouts(rules, seats, names)]
        for rules in PRESETS
        for seating, seats in SEATINGS.items()
    )
    show(["", *(f"`{name}`" for name in names), "the rollouts' own error"], rows)


def best_response(target: str) -> list[str]:
    """Hard trains against the target, with the default settings, for ten minutes of one core."""

    def wins(player: object, games: int) -> dict:
        entry = against(player, target, 2, "star", games, luck=True, judge="swift-1")
        return entry["without_luck"]

    settings = {"init": "hard-3", "opponents": target, "rules": "star", "players": 2, "seed": 1}
    settings |= {"minutes": some(1000, 1) / 100, "workers": 1, "eval_games": 0}
    with tempfile.TemporaryDirectory() as folder:
        ludo_train.train(folder, settings)
        earlier = [wins(Path(folder, f"earlier/{n}0.safetensors"), 3000) for n in (1, 2, 3, 5, 7)]
        last = wins(Path(folder), 8000)
    worst = min(earlier, key=lambda entry: entry["win_rate"])
    return [f"`{target}`", *map(win_rate, (wins("hard-3", 8000), worst, last))]


def exploits() -> None:
    rows = map(best_response, ("heuristic", "swift-1", "hard-3"))
    show(["against", "Hard", "the worst of five checkpoints", "its best response"], rows)


if __name__ == "__main__":
    run_sections(__doc__, [chances, exploits])
