"""The scenarios that pin the first release."""

import functools
import itertools
import json
import sys
import tempfile
from pathlib import Path

import ludo_agents
from compatibility import scenarios
from compatibility.scenarios import (
    OPTIONS,
    Trace,
    batch,
    decisions,
    game,
    last_pawn,
    output,
    pettingzoo,
    single,
    vector,
)
from ludo_env import Rules
from ludo_env.batch import BatchEnv

COMMANDS = ("play", "review", "train", "arena", "solve", "grade")
TABLES = [
    ("classic", 4),
    ("star", 2),
    ("open", 3),
    ("star,pawns=2", ["blue", "yellow"]),
    ("none,pawns=3", ["red", "green", "yellow"]),
    ("blocks,home_bonus,pawns=1", 4),
]
START = {"position": "red=28,50,y,h green=4,4,53,y turn=green sixes=1", "die": 6}

surface = scenarios.surface


def as_released(name, seed=None):
    """The release had no numbers, and later ones mean their newest by a bare name."""
    numbered = name in ludo_agents.NAMES[:4] and hasattr(ludo_agents, "compare")
    return ludo_agents.load(f"{name}-1" if numbered else name, seed)


def moves(name, rules, players):
    agent, every = as_released(name, 7), 23 if name == "expert" else 3
    pawns = agent.choose(rules, *decisions(rules, players, every))
    envs = BatchEnv(4, rules, players, 6)
    step = envs.reset()
    for turn in range(90):
        if turn % every == 0:
            seen = {"observation": step.observation, "action_mask": step.action_mask}
            pawns += [*agent.act(seen).tolist(), agent.act(step.observation[0])]
        step = envs.step(step.action_mask.argmax(axis=1))
    return "".join("-" if pawn is None else str(pawn) for pawn in pawns)


def chances(name, rules, players):
    return scenarios.chances(as_released(name), rules, players, 61)


def exact():
    """Each scenario that must give the same result to the bit, by name."""
    call, modes = functools.partial, itertools.cycle(["NextStep", "SameStep", "Disabled"])
    cases = {f"game {rules}": Trace.of(game, rules, players) for rules, players in TABLES}
    for shift, index in itertools.product((0, 1), range(len(TABLES))):
        table, options = TABLES[index], OPTIONS[index - 3 * shift]
        label = f"{table[0]} {json.dumps(options)}"
        cases[f"pettingzoo {label}"] = Trace.of(pettingzoo, *table, options)
        cases[f"batch {label}"] = Trace.of(batch, *table, options)
        cases[f"single {label}"] = Trace.of(single, *table, options)
        cases[f"vector {label}"] = Trace.of(vector, *table, options, next(modes))
        if index == len(TABLES) - 1:
            next(modes)
    for run in (pettingzoo, batch, single):
        cases[f"{run.__name__} from a position"] = Trace.of(run, "star", 2, OPTIONS[1], START)
    cases["vector from a position"] = Trace.of(vector, "star", 2, OPTIONS[1], "SameStep", START)
    cases["single against hard"] = Trace.of(single, "star", 2, OPTIONS[1], opponents="hard")
    cases["single flat"] = Trace.of(
        single, "open", 3, {}, opponents=["hard", last_pawn], seat="blue", flat=True
    )
    cases["vector against hard"] = Trace.of(
        vector, "classic,pawns=2", 4, OPTIONS[1], "NextStep", opponents="hard"
    )
    for name, (rules, players) in itertools.product(ludo_agents.NAMES[:4], TABLES[:3]):
        cases[f"moves {name} {rules}"] = call(moves, name, rules, players)
    for name, (rules, players) in itertools.product(("random", "heuristic"), TABLES[:4]):
        cases[f"moves {name} {rules}"] = call(moves, name, rules, players)
    cases["moves perfect"] = call(moves, "perfect", "star,pawns=1", 2)
    return cases


def close():
    """Each scenario that must give the same numbers to five places."""
    pairs = [
        *itertools.product(ludo_agents.NAMES[:4], TABLES[:4]),
        ("perfect", ("open,pawns=1", 2)),
    ]
    return {f"{name} {table[0]}": functools.partial(chances, name, *table) for name, table in pairs}


def json_keys():
    import ludo_train

    arena = "arena easy random heuristic --players 2 --games 60 --luck --json --csv"
    with tempfile.TemporaryDirectory() as folder:
        run, csv = Path(folder, "run"), Path(folder, "games.csv")
        tiny = {"workers": 1, "games": 20, "parallel_games": 128, "eval_games": 4}
        results = {
            "arena": json.loads(output(*arena.split(), csv)),
            "csv": scenarios.columns_of(csv),
            "grade": json.loads(output("grade", "easy", "--games", 20, "--json")),
            "train": ludo_train.train(run, tiny),
            "record": json.loads((run / "record.json").read_bytes()),
        }
    return sorted(scenarios.paths_in(results))


def rule_texts():
    names = ("blocks", "safe_squares", "capture_bonus", "home_bonus", "roll_off")
    mixes = itertools.product((False, True), repeat=len(names))
    typed = ["open,blocks", "Capture-Bonus roll_off", "star,blocks,blocks", "pawns=2,none"]
    return [
        *(str(Rules(**dict(zip(names, on, strict=True)))) for on in mixes),
        *(str(Rules.parse(text)) for text in typed),
    ]


if __name__ == "__main__":
    scenarios.record(sys.modules[__name__])
