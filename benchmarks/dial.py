"""Calibrate the dial, `skill:0` to `skill:100`, and check it on other dice."""

import itertools

import gymnasium
import numpy as np
from common import Work, rates, run_sections, show, some, win_rate
from strength import against, play

import ludo_agents
from ludo_agents.players import dial
from ludo_agents.players.valued import ValueAgent
from ludo_env.engine.switches import PRESETS

CALIBRATION_SEED = 35  # no published figure has these dice
SKILLS = range(0, 101, dial.STEP)


def _round_robin(agents: dict, games_a_pair: int, **options: object) -> dict[str, dict]:
    games = games_a_pair * len(agents) * (len(agents) - 1) // 2
    entries = play(agents, "star", games, players=2, **options)["agents"]
    return {entry["name"]: entry for entry in entries}


def calibrate() -> None:
    """Rate some degrees of carelessness, and find those that climb evenly from Easy to Swift."""
    swift = ludo_agents.load("swift-1").evaluator
    tried = np.linspace(0, 1, 11)
    agents = {f"{one:.1f}": ValueAgent("dial", swift, dial.lapses_of(float(one))) for one in tried}
    entries = _round_robin(agents | {"easy": "easy-1"}, 3000, seed=CALIBRATION_SEED)
    curve = np.polynomial.Polynomial.fit(tried, [entries[name]["rating"] for name in agents], 4)
    wanted = np.linspace(entries["easy"]["rating"], curve(0), len(SKILLS))
    grid = np.linspace(1, 0, 1001)  # from weak to strong, as `interp` needs
    found = np.interp(wanted, curve(grid), grid)
    rows = zip(SKILLS, map("{:.3f}".format, found), dial.CARELESSNESS, strict=True)
    show(["skill", "carelessness that fits", "shipped"], rows)


def line() -> None:
    """How far each tenth step is from the straight line between Easy and Swift."""
    names = ["easy-1", "swift-1", *(f"skill:{skill}" for skill in SKILLS)]
    entries = _round_robin({name: name for name in names}, 2000)
    easy, swift = (entries[name]["rating"] for name in names[:2])
    ratings = [entries[f"skill:{skill}"]["rating"] - easy for skill in SKILLS]
    off = np.subtract(ratings, np.linspace(0, swift - easy, len(SKILLS)))
    show(
        ["skill", *map(str, SKILLS)],
        [
            ["rating above Easy's", *map("{:.0f}".format, ratings)],
            ["off the line", *map("{:+.0f}".format, off)],
        ],
    )
    half = max(entry["rating_interval"][1] - entry["rating"] for entry in entries.values())
    print(f"\nSwift is {swift - easy:.0f} above Easy. Each rating is ±{half:.0f} at most.")


def steps() -> None:
    """One player against a table of those that are 20 below it."""
    pairs = list(itertools.pairwise(range(0, 101, 20)))

    def row(rules: str, players: int) -> list[str]:
        entries = (
            against(f"skill:{high}", f"skill:{low}", players, rules, 6000) for low, high in pairs
        )
        return [rules if "teams" in rules else f"{rules}, {players}", *map(win_rate, entries)]

    tables = [(rules, players) for players in (2, 3, 4) for rules in PRESETS]
    tables += [(f"{rules},teams", 4) for rules in PRESETS]
    show(["", *(f"{high} against {low}" for low, high in pairs)], itertools.starmap(row, tables))


def speed() -> None:
    """Steps of `make_vec` with 1,024 games under star, as a share of those against Swift."""

    def stepping(opponent: str, players: int) -> Work:
        table = {"rules": "star", "players": players, "opponents": opponent}
        envs = gymnasium.make_vec("Ludo-v0", 1024, **table)
        observation = envs.reset(seed=0)[0]

        def step() -> int:
            nonlocal observation
            observation = envs.step(observation["action_mask"].argmax(axis=1))[0]
            return envs.num_envs

        return step

    def row(players: int) -> list[object]:
        names = ["swift", *(f"skill:{skill}" for skill in skills)]
        swift, *others = rates([stepping(name, players) for name in names], rounds=some(3, 1))
        return [players, *(f"{rate / swift:.2f}" for rate in others)]

    skills = 0, 25, 50, 75, 99, 100
    show(["players", *(f"`skill:{skill}`" for skill in skills)], map(row, (2, 4)))


if __name__ == "__main__":
    run_sections(__doc__, [calibrate, line, steps, speed])
