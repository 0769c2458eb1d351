"""Calibrate the skill that the terminal game gives a person, with agents in that person's seat."""

import itertools
import json
from typing import Any

import numpy as np
from common import destination, run_sections, show, some
from odd_scripts import HELD_OUT, SCRIPTS
from strength import SEED, play

import ludo_agents
from ludo_agents.catalog import as_bot
from ludo_agents.value.search import Moves
from ludo_cli.coach import skill
from ludo_cli.coach.skill import Slips
from ludo_env import Rules
from ludo_env.batch import States
from ludo_env.bots.match import Match, Starts
from ludo_env.engine.switches import PRESETS
from ludo_env.support import jit

CALIBRATION_SEED = 36  # no published figure has these dice
GAMES = 10  # from which each estimate is made
NEAR = 12
TRUST = 3.0  # blind slips, as of some sixty choices
COACH = ludo_agents.load("hard")


class SlipCounter:
    """Watches a match, and adds up the slips of one seat."""

    def __init__(self, games: int, seat: int) -> None:
        self.seat = seat
        sums = np.zeros((4, games, len(skill.STANDINGS) + 1))
        self.choices, self.slipped, self.total, self.blind = sums  # by game and standing

    def __call__(self, states: States, pawns: np.ndarray) -> None:
        rows = np.flatnonzero((states.turn == self.seat) & (states.action_mask.sum(axis=1) > 1))
        if len(rows):
            chances = Moves(COACH.values, states[rows], choices_only=True).by_pawn()
            found = skill.slips_by_choice(chances, pawns[rows])
            cells = states.game[rows], found.standing
            self.choices[cells] += found.blind > 0
            self.slipped[cells] += np.minimum(found.slip, skill.CAP)
            self.total[cells] += found.slip
            self.blind[cells] += found.blind

    def result(self, played: object) -> None:
        pass


def counted(
    agent: Any, opponents: list[str], rules: Rules, players: int, games: int, seed: int
) -> SlipCounter:
    """The agent has the first seat. The opponents take turns to have all the others."""
    seats = list(rules.start(players).seats)
    lineups = np.full((games, 4), -1)
    lineups[:, seats] = 1 + np.arange(games)[:, None] % len(opponents)
    lineups[:, seats[0]] = 0
    bots = [as_bot(bot, seed) for bot in (agent, *opponents)]
    counter = SlipCounter(games, seats[0])
    starts = Starts.opening(rules, players)
    with jit.force(compiled=True):
        Match(bots, starts, seed, np.arange(games), lineups, {"slips": counter}).play()
    return counter


def _falling(by_level: list) -> list:
    """Where noise lets a stronger level slip more than a weaker one, both get the higher figure."""
    return np.maximum.accumulate(by_level[::-1])[::-1].round(3).tolist()


def calibrate() -> None:
    """Measure the dial's slips at each kind of table, against weak, middling and strong players."""
    opponents = ["skill:0", "skill:40", "skill:100"]
    lines = []
    seatings = [("", 2), ("", 3), ("", 4), (",teams", 4)]
    for preset, pawns, (teams, players) in itertools.product(PRESETS, (4, 3, 2), seatings):
        rules = Rules.parse(f"{preset},pawns={pawns}{teams}")
        games = some(1500 if players == 2 else 300, 3)
        shares = []  # (LEVELS, standings)
        totals = []  # (LEVELS,)
        for level in skill.LEVELS:
            found = counted(f"skill:{level}", opponents, rules, players, games, CALIBRATION_SEED)
            slipped = found.slipped.sum(axis=0)
            blind = found.blind.sum(axis=0)
            # A standing that is seldom met takes after the others.
            shares.append((slipped + TRUST * slipped.sum() / blind.sum()) / (blind + TRUST))
            totals.append(found.total.sum() / games)
        curves = {"shares": _falling(shares), "totals": _falling(totals)}
        lines.append(f'  "{skill.table_of(rules, players)}": {json.dumps(curves)}')
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    destination(f"cli/ludo_cli/coach/{skill.FILE}").write_text(text, encoding="utf-8")


def _estimates(agent: Any, opponent: Any, rules: str, players: int, trials: int) -> np.ndarray:
    """(trials, 3): the value, and the interval's ends. Each is from games of its own."""
    parsed = Rules.parse(rules)
    found = counted(agent, [opponent], parsed, players, GAMES * some(trials, 1), SEED)
    table = skill.table_of(parsed, players)
    games = [
        Slips(table, int(choices.sum()), slipped.sum(), total.sum(), blind.tolist())
        for choices, slipped, total, blind in zip(
            found.choices, found.slipped, found.total, found.blind, strict=True
        )
    ]
    return np.array([skill.estimate(games[at : at + GAMES]) for at in range(0, len(games), GAMES)])


def dial() -> None:
    """The share of the estimates that lie near the truth, mostly between the measured levels."""
    levels = 0, 10, 30, 50, 70, 90, 100

    def row(rules: str, players: int, opponent: str | None, trials: int) -> list[str]:
        cells = []
        for level in levels:
            name = f"skill:{level}"
            values = _estimates(name, opponent or name, rules, players, trials)[:, 0]
            cells.append(f"{np.mean(np.abs(values - level) <= NEAR):.0%}")
        return [f"{rules}, {players} players, against `{opponent or 'itself'}`", *cells]

    tables = [(rules, 2, other, 100) for rules in PRESETS for other in (None, "normal", "hard")]
    tables += [("classic", 4, "normal", 50)]
    show(["", *map(str, levels)], itertools.starmap(row, tables))


def styles() -> None:
    """Other players' estimates against one Normal under star, beside their true skill."""
    agents = {f"`{name}`": name for name in ("hard", "normal", "heuristic", "easy", "random")}
    agents |= SCRIPTS | HELD_OUT

    def row(label: str, agent: Any) -> list[str]:
        field = [agent, "skill:0", "skill:40", "skill:100"]
        truth = play(field, "star", 6000, players=2)["agents"][0]["skill"] or 0
        value, low, high = _estimates(agent, "normal", "star", 2, 100).T
        covered = np.mean((low <= truth) & (truth <= high))
        usual = str(skill.Skill(*np.median([value, low, high], axis=1)))
        return [label, f"{truth:.0f}", usual, f"{covered:.0%}"]

    heading = ["", "skill in the arena", "the median estimate", "intervals that hold it"]
    show(heading, itertools.starmap(row, agents.items()))


if __name__ == "__main__":
    run_sections(__doc__, [calibrate, dial, styles])
