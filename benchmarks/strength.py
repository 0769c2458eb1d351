"""Measure the shipped players, and print the tables of docs/results.md."""

import itertools
import statistics
import time
from dataclasses import replace
from typing import Any

import numpy as np
from common import Work, rates, run_sections, show, some, win_rate

import ludo_agents
from ludo_env import Game, Rules
from ludo_env.batch import States
from ludo_env.engine.board import NEIGHBOURS, SEATINGS
from ludo_env.engine.rules import mixes
from ludo_env.engine.switches import PRESET_PLAY_SWITCHES, PRESETS
from ludo_env.support import jit
from ludo_env.support.machine import cores

SEED = 2026  # used for nothing but these tables
HOUSE = ("entry=one_or_six", "entry=any", "no_six_bonus", "no_three_sixes", "no_exact_home")


def play(agents: list[Any], rules: Rules | str, games: int, **options: Any) -> dict[str, Any]:
    return ludo_agents.arena(
        agents, rules, some(games), **{"seed": SEED, "threads": cores()} | options
    )


def against(
    agent: Any, other: Any, players: int, rules: Rules | str, games: int, **options: Any
) -> dict[str, Any]:
    sides = 2 if "teams" in str(rules) else players
    return play([agent] + [other] * (sides - 1), rules, games, **options)["agents"][0]


def hard() -> None:
    rows = (
        [n, *(win_rate(against("hard", "heuristic", n, r, 40_000)) for r in PRESETS)]
        for n in (2, 3, 4)
    )
    show(["players", *PRESETS], rows)


def generations() -> None:
    """hard-2 against hard-1, with the luck taken out."""

    def cell(players: int, rules: str, games: int) -> str:
        return win_rate(
            against("hard-2", "hard-1", players, rules, games, luck=True)["without_luck"]
        )

    setups = {
        "two players": (2, "", 4000),
        "one against two": (3, "", 3000),
        "one against three": (4, "", 4000),
        "team against team": (4, ",teams", 2000),
    } | {f"two players, `{name}`": (2, f",{name}", 2000) for name in HOUSE}
    rows = (
        [label, *(cell(players, preset + more, games) for preset in PRESETS)]
        for label, (players, more, games) in setups.items()
    )
    show(["", *PRESETS], rows)


def new_parts() -> None:
    """hard-3 against hard-2, at the tables where they differ, with the luck taken out."""

    def row(label: str, rules: str, games: int, seats: tuple[int, ...]) -> list[object]:
        agents = ["hard-3"] + ["hard-2"] * (len(seats) - 1)
        entry = play(agents, rules, games, players=seats, judge="swift-1")["agents"][0]
        return [f"{label}, `{rules}`", f"{games:,}", win_rate(entry["without_luck"])]

    other_rules = "star,pawns=2", "classic,entry=any", "open,no_exact_home,no_six_bonus"
    tables = [("one against three", "star", 12_000, (0, 1, 2, 3))]
    tables += [("two neighbours", rules, 6000, (0, 1)) for rules in PRESETS]
    tables += [("two neighbours", rules, 2000, (0, 1)) for rules in other_rules]
    show(["", "games", "wins"], itertools.starmap(row, tables))


def every_setup() -> None:
    """Three players, and two opposite each other, sit in each of their seatings in turn."""
    custom = mixes(PRESET_PLAY_SWITCHES)
    seatings = [s for s in SEATINGS if s not in NEIGHBOURS]

    def cell(pawns: int, players: int) -> str:
        rates = [
            100
            * play(
                ["hard"] + ["heuristic"] * (players - 1),
                replace(mix, pawns=pawns),
                1200,
                players=seats,
            )["agents"][0]["win_rate"]
            for mix, seats in zip(custom, itertools.cycle(s for s in seatings if len(s) == players))
        ]
        return f"{np.mean(rates):.1f} ({min(rates):.1f}-{max(rates):.1f})"

    show(
        ["pawns", "2 players", "3 players", "4 players"],
        ([p, *(cell(p, n) for n in (2, 3, 4))] for p in range(1, 5)),
    )


def neighbours() -> None:
    """Red against blue. Each agent has both seats in turn."""

    def cell(agent: str, other: str, rules: str) -> str:
        return win_rate(play([agent, other], rules, 10_000, players=(0, 1))["agents"][0])

    pairs = [("hard", other) for other in ("heuristic", "normal")]
    pairs += [("normal", "easy"), ("easy", "random")]
    rows = ([f"`{a}` against `{b}`", *(cell(a, b, rules) for rules in PRESETS)] for a, b in pairs)
    show(["", *PRESETS], rows)


def ladder() -> None:
    steps = itertools.pairwise(["random", "easy", "normal", "hard"])
    show(
        ["", *PRESETS],
        (
            [f"`{b}` against `{a}`", *(win_rate(against(b, a, 2, r, 20_000)) for r in PRESETS)]
            for a, b in steps
        ),
    )


def habits() -> None:
    def cell(name: str, rules: str) -> str:
        entry = against(name, "heuristic", 4, rules, 4000)
        return f"{100 * entry['takes_capture']:.0f} / {100 * entry['stops_in_reach']:.0f}"

    show(
        ["", *PRESETS],
        (
            [f"`{n}`", *(cell(n, r) for r in PRESETS)]
            for n in ("random", "easy", "normal", "hard", "heuristic")
        ),
    )


class _AsInTheFullGame:
    """An agent that is shown each short game as an endgame of the full one, which it also is."""

    def __init__(self, agent: ludo_agents.Agent) -> None:
        self.agent = agent

    def moves(self, states: States) -> np.ndarray:
        rules = replace(states.rules(0), pawns=4)
        return self.agent.moves(States(rules, states.pawns, states.turn, states.sixes, states.die))


def perfect() -> None:
    def cell(name: str, rules: str, in_full: bool) -> str:
        agent = ludo_agents.load(name)
        games = some(4000 if name == "expert" else 20_000)
        graded = _AsInTheFullGame(agent) if in_full else agent
        grade = ludo_agents.grade(graded, f"{rules},pawns=2", games, SEED, threads=cores())
        half = grade["interval"][1] - grade["points_lost"]
        return f"{grade['points_lost']:.2f} ± {half:.2f}, {grade['best_moves']:.0%}"

    chances = [f"{ludo_agents.solve(f'{r},pawns=2').first_player_chance:.6f}" for r in PRESETS]
    names = "random", "easy", "normal", "heuristic", "hard-1", "swift", "hard", "expert"
    cases = [(name, False) for name in names] + [(name, True) for name in names[-3:]]
    rows = (
        [f"`{name}`{', as in the full game' * full}", *(cell(name, r, full) for r in PRESETS)]
        for name, full in cases
    )
    show(["", *PRESETS], itertools.chain([["the first player's chance", *chances]], rows))


def expert() -> None:
    entries = (against("expert", "hard-1", 2, rules, 2000, luck=True) for rules in PRESETS)
    show(
        ["", "plain", "without luck"],
        (
            [r, win_rate(e), win_rate(e["without_luck"])]
            for r, e in zip(PRESETS, entries, strict=True)
        ),
    )


def move_time() -> None:
    """Compiled, for many games at once; and interpreted, for one, as on screen."""

    def row(players: int) -> list[object]:
        turns = []
        first = ludo_agents.load("hard-1")
        for number in range(some(8, 1)):
            game = Game(f"star,pawns={some(4, 1)}", players, SEED + number)
            while game.winner is None:
                game.move(*first.choose(game.rules, [game.position], [game.roll()]))
            turns += [turn for turn in game.turns if turn.pawn is not None]
        positions, dice, _ = zip(*turns, strict=True)
        states = States.of(game.rules, positions).roll(dice)
        singly = [states[at : at + 1] for at in range(0, len(states), 25)]
        return [players, ratio([states], compiled=True), ratio(singly, compiled=False)]

    def ratio(batches: list[States], compiled: bool) -> str:
        def work(name: str) -> Work:
            agent = ludo_agents.load(name)
            return lambda: sum(len(agent.moves(batch)) for batch in batches)

        with jit.force(compiled=compiled):
            old, new = rates([work("hard-1"), work("hard")])
        return f"{old / new:.2f}"

    show(["players", "compiled, in a batch", "interpreted, one at a time"], map(row, (2, 4)))


def answer_time() -> None:
    """Over four games under open, where most moves have rivals."""

    def cell(players: int, compiled: bool) -> str:
        times = []
        with jit.force(compiled=compiled):
            agent = ludo_agents.load("expert")
            if compiled:  # so that no answer waits for the compiler
                ludo_agents.arena([agent] * players, "open,pawns=2", players, threads=1)
            for number in range(some(4, 1)):
                game = Game(f"open,pawns={some(4, 1)}", players, SEED + number)
                while game.winner is None:
                    die = game.roll()
                    start = time.perf_counter()
                    game.move(*agent.choose(game.rules, [game.position], [die]))
                    times.append(1000 * (time.perf_counter() - start))
        return f"{np.median(times):.1f} / {max(times):.0f}"

    rows = ([players, cell(players, False), cell(players, True)] for players in (2, 4))
    show(["players", "interpreted, as on screen", "compiled"], rows)


def house_rules() -> None:
    """With one house rule, at two players or as two teams: the lowest rate of the presets."""

    def cell(agent: str, other: str, rule: str) -> str:
        entries = (against(agent, other, 2, f"{preset},{rule}", 4000) for preset in PRESETS)
        return win_rate(min(entries, key=lambda entry: entry["win_rate"]))

    pairs = [*itertools.pairwise(["random", "easy", "normal", "hard"]), ("heuristic", "hard")]
    rows = ([f"`{rule}`", *(cell(b, a, rule) for a, b in pairs)] for rule in (*HOUSE, "teams"))
    show(["", *(f"`{b}` against `{a}`" for a, b in pairs)], rows)


def judged() -> None:
    """Expert's grades, beside the true ones, and in the whole game."""

    def cell(name: str, rules: str, games: int, **options: Any) -> str:
        grade = ludo_agents.grade(name, rules, some(games), SEED, threads=cores(), **options)
        return f"{grade['points_lost']:.2f} ± {grade['interval'][1] - grade['points_lost']:.2f}"

    rows = (
        [
            f"`{name}`",
            cell(name, "star,pawns=2", 20_000),
            cell(name, "star,pawns=2", 2000, judge="expert"),
            cell(name, "star", 200, players=4),
        ]
        for name in ("random", "easy", "heuristic", "normal", "hard")
    )
    show(
        ["star", "two pawns, by the table", "by Expert", "four players and pawns, by Expert"], rows
    )


def verdicts() -> None:
    """How often `compare` finds a difference between equal agents, and how soon a true one."""

    def false_ones(games: int, stop_early: bool, trials: int) -> list[object]:
        equal = "random", "random", "pawns=2,entry=any", 2, games
        results = (
            ludo_agents.compare(*equal, SEED + trial, stop_early=stop_early, threads=1)
            for trial in range(trials)
        )
        return [games, stop_early, trials, sum(result["better"] is not None for result in results)]

    rows = [false_ones(40, False, some(1000)), false_ones(256, True, some(300))]
    show(["`random` against itself, games", "`stop_early`", "seeds", "verdicts"], rows)
    seeds = range(SEED, SEED + some(20, 1))
    games = [
        ludo_agents.compare("hard-2", "hard-1", "star", seed=seed, stop_early=True)["games"]
        for seed in seeds
    ]
    row = [len(games), statistics.median(games), max(games)]
    show(["`hard-2` against `hard-1`, seeds", "games until it stops: median", "most"], [row])


def luck() -> None:
    entries = {n: against("hard-1", "heuristic", n, "star", 2000, luck=True) for n in (2, 4)}
    rows = (
        [n, win_rate(e), win_rate(e["without_luck"]), f"{e['without_luck']['saving']:.1f}"]
        for n, e in entries.items()
    )
    show(["players", "plain", "without luck", "times fewer games"], rows)


if __name__ == "__main__":
    run_sections(
        __doc__,
        [
            hard,
            generations,
            new_parts,
            every_setup,
            neighbours,
            ladder,
            habits,
            house_rules,
            perfect,
            judged,
            expert,
            move_time,
            answer_time,
            luck,
            verdicts,
        ],
    )
