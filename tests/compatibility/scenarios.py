"""What a program sees of this project, through its public names alone.

`release.json` holds what these functions gave at commit 18c710a. To record a new scenario,
run this file with that commit installed and an empty LUDO_HOME.
"""

import contextlib
import dataclasses
import functools
import hashlib
import importlib
import inspect
import io
import itertools
import json
import random
import re
import tempfile
from pathlib import Path

import gymnasium
import numpy as np

import ludo_agents
from ludo_cli.main import main
from ludo_env import Game, Record, Rules, ludo_v0
from ludo_env.batch import BatchEnv, random_games

RECORDED = Path(__file__).with_name("release.json")
MODULES = ("ludo_env", "ludo_env.ludo_v0", "ludo_env.batch", "ludo_agents", "ludo_train")
INTERNAL = {"pick"}
COMMANDS = ("play", "review", "train", "arena", "solve", "grade")
FIELDS = (
    *("observation", "action_mask", "seat", "rewards", "terminated", "truncated", "illegal"),
    *("ranking", "events", "final_observation"),
)
TABLES = [
    ("classic", 4),
    ("star", 2),
    ("open", 3),
    ("star,pawns=2", ["blue", "yellow"]),
    ("none,pawns=3", ["red", "green", "yellow"]),
    ("blocks,home_bonus,pawns=1", 4),
]
OPTIONS = [
    {},
    {"reward": "shaped", "events": True, "illegal": "play"},
    {"reward": "rank", "skip_forced": True},
    {"reward": "shaped", "max_steps": 25, "skip_forced": True, "events": True},
    {"illegal": "lose", "reward": "rank"},
    {"illegal": "lose", "max_steps": 12},
]
START = {"position": "red=28,50,y,h green=4,4,53,y turn=green sixes=1", "die": 6}


class Trace:
    """A digest of everything that is added, with the types and shapes of arrays."""

    def __init__(self):
        self.hash = hashlib.sha256()

    def add(self, *values):
        for value in values:
            if isinstance(value, dict):
                self.add(*itertools.chain(*sorted(value.items())))
            elif isinstance(value, np.ndarray):
                self.hash.update(f"{value.dtype}{value.shape}".encode() + value.tobytes())
            else:
                self.hash.update(repr(value).encode())

    def __str__(self):
        return self.hash.hexdigest()[:16]


def released(info):
    """Later releases may add keys."""
    keys = ("action_mask", "illegal", "seat", "ranking", "events")
    return {key: value for key, value in info.items() if key.lstrip("_") in keys}


def pawns_for(masks, rng, options):
    """Legal pawns; now and then any pawn, where the options allow it."""
    careless = "illegal" in options and rng.random() < 0.05
    draws = np.reshape([rng.random() for _ in range(np.size(masks))], np.shape(masks))
    return (draws * (1 if careless else masks)).argmax(axis=-1)


def played(rules, players, seed=3):
    game, rng = Game(rules, players, seed), random.Random(seed)
    while game.winner is None:
        game.roll()
        game.move(rng.choice(game.legal_moves or [None]))
    return game


def game(rules, players):
    over, trace = played(rules, players), Trace()
    for event in over.events:
        trace.add(dataclasses.astuple(event)[:7])
    trace.add([(str(p), die, pawn) for p, die, pawn in over.turns], over.ranking, over.winner)
    trace.add(str(Record.of(over)), *random_games(2, rules, players, 5))
    return str(trace)


def pettingzoo(rules, players, options, start=None):
    env, rng, trace = ludo_v0.env(rules, players, **options), random.Random(1), Trace()
    for seed in (1, None):
        env.reset(seed=seed, options=start)
        for step, agent in enumerate(env.agent_iter()):
            seen, reward, terminated, truncated, info = env.last()
            trace.add(agent, seen, reward, terminated, truncated, released(info), env.rewards)
            if step % 16 == 0:
                trace.add(*map(env.observe, env.agents), env.state(), str(env.position), env.die)
            over = terminated or truncated
            env.step(None if over else pawns_for(seen["action_mask"], rng, options))
    return str(trace)


def batch(rules, players, options, start=None):
    envs, rng, trace = BatchEnv(3, rules, players, 2, **options), random.Random(2), Trace()
    step = envs.reset(options=start)
    for _ in range(420):
        assert step._fields == FIELDS
        trace.add(*step)
        step = envs.step(pawns_for(step.action_mask, rng, options))
    return str(trace)


def last_pawn(seen):
    return seen["action_mask"].nonzero()[0][-1]


def boldest(seen):
    return (seen["observation"][41::12] + seen["action_mask"]).argmax()


def single(rules, players, options, start=None, **arguments):
    arguments = arguments or {"opponents": boldest}
    env = gymnasium.make("Ludo-v0", rules=rules, players=players, **options, **arguments)
    rng, trace = random.Random(3), Trace()
    for seed in (3, None):
        seen, info = env.reset(seed=seed, options=start)
        trace.add(seen, released(info))
        over = False
        while not over:
            seen, reward, *ended, info = env.step(pawns_for(info["action_mask"], rng, options))
            trace.add(seen, reward, ended, released(info), env.unwrapped.action_masks())
            over = any(ended)
    return str(trace)


def vector(rules, players, options, mode, start=None, **arguments):
    arguments = arguments or {"pool": [boldest, last_pawn]}
    envs = gymnasium.make_vec(
        "Ludo-v0", 3, rules=rules, players=players, autoreset_mode=mode, **options, **arguments
    )
    rng, trace = random.Random(4), Trace()
    seen, info = envs.reset(seed=4, options=start)
    for _ in range(130):
        trace.add(seen, released(info))
        seen, *results, info = envs.step(pawns_for(info["action_mask"], rng, options))
        trace.add(*results)
        if "final_obs" in info:
            trace.add(*info["final_obs"], info["_final_obs"], released(info["final_info"]))
        if mode == "Disabled" and (over := results[1] | results[2]).any():
            seen, info = envs.reset(options={"reset_mask": over})
    return str(trace)


def decisions(rules, players, every):
    turns = played(rules, players).turns[::every]
    return [turn.position for turn in turns], [turn.die for turn in turns]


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
    agent, (positions, dice) = as_released(name), decisions(rules, players, 61)
    both = agent.win_chances(rules, positions), agent.move_chances(rules, positions, dice)
    return np.nan_to_num(both, nan=-1).ravel().round(7).tolist()


def exact():
    """Each scenario that must give the same result to the bit, by name."""
    call, modes = functools.partial, itertools.cycle(["NextStep", "SameStep", "Disabled"])
    cases = {f"game {rules}": call(game, rules, players) for rules, players in TABLES}
    for shift, index in itertools.product((0, 1), range(len(TABLES))):
        table, options = TABLES[index], OPTIONS[index - 3 * shift]
        label = f"{table[0]} {json.dumps(options)}"
        cases[f"pettingzoo {label}"] = call(pettingzoo, *table, options)
        cases[f"batch {label}"] = call(batch, *table, options)
        cases[f"single {label}"] = call(single, *table, options)
        cases[f"vector {label}"] = call(vector, *table, options, next(modes))
        if index == len(TABLES) - 1:
            next(modes)
    for run in (pettingzoo, batch, single):
        cases[f"{run.__name__} from a position"] = call(run, "star", 2, OPTIONS[1], START)
    cases["vector from a position"] = call(vector, "star", 2, OPTIONS[1], "SameStep", START)
    cases["single against hard"] = call(single, "star", 2, OPTIONS[1], opponents="hard")
    cases["single flat"] = call(
        single, "open", 3, {}, opponents=["hard", last_pawn], seat="blue", flat=True
    )
    cases["vector against hard"] = call(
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


def arguments_of(function):
    """Each argument as its name, whether it can be given by position, and its default."""
    return [
        [p.name, p.kind != p.KEYWORD_ONLY, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(function).parameters.values()
        if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
    ]


def surface():
    """Every public name, with its arguments; None for one that is not called."""
    names = {}
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            thing, path = getattr(module, name), f"{module.__name__}:{name}"
            is_class = inspect.isclass(thing)
            is_error = is_class and issubclass(thing, Exception)
            names[path] = arguments_of(thing) if callable(thing) and not is_error else None
            for key, member in inspect.getmembers(thing) if is_class and not is_error else ():
                if not key.startswith("_") and key not in INTERNAL and key not in dir(tuple):
                    is_routine = inspect.isfunction(member) or inspect.ismethod(member)
                    names[f"{path}.{key}"] = arguments_of(member) if is_routine else None
    return names


def output(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.suppress(SystemExit):
        main([str(argument) for argument in arguments])
    return out.getvalue()


def flags():
    pattern = r"(?<![\w-])--[a-z][a-z-]*[a-z](?![\w-])"
    return {name: sorted(set(re.findall(pattern, output(name, "--help")))) for name in COMMANDS}


def paths_in(value, path=""):
    """Each key of some JSON, with the type of its value."""
    if isinstance(value, dict):
        return {found for key, item in value.items() for found in paths_in(item, f"{path}.{key}")}
    if isinstance(value, list):
        return {found for item in value for found in paths_in(item, f"{path}[]")}
    return {f"{path}: {type(value).__name__}"}


def json_keys():
    import ludo_train

    arena = "arena easy random heuristic --players 2 --games 60 --luck --json --csv"
    with tempfile.TemporaryDirectory() as folder:
        run, csv = Path(folder, "run"), Path(folder, "games.csv")
        tiny = {"workers": 1, "games": 20, "parallel_games": 128, "eval_games": 4}
        results = {
            "arena": json.loads(output(*arena.split(), csv)),
            "csv": dict(enumerate(csv.read_text().splitlines()[0].split(","))),
            "grade": json.loads(output("grade", "easy", "--games", 20, "--json")),
            "train": ludo_train.train(run, tiny),
            "record": json.loads((run / "record.json").read_text()),
        }
    results["csv"] = {f"{index} {name}": "" for index, name in results["csv"].items()}
    return sorted(paths_in(results))


def rule_texts():
    names = ("blocks", "safe_squares", "capture_bonus", "home_bonus", "roll_off")
    mixes = itertools.product((False, True), repeat=len(names))
    typed = ["open,blocks", "Capture-Bonus roll_off", "star,blocks,blocks", "pawns=2,none"]
    return [
        *(str(Rules(**dict(zip(names, on, strict=True)))) for on in mixes),
        *(str(Rules.parse(text)) for text in typed),
    ]


if __name__ == "__main__":
    recorded = {
        "surface": surface(),
        "flags": flags(),
        "rules": rule_texts(),
        "exact": {name: case() for name, case in exact().items()},
        "close": {name: case() for name, case in close().items()},
        "json": json_keys(),  # last: it solves a table, which would change Expert's moves
    }
    sections = (
        f'"{title}": '
        + (
            "{\n" + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in part.items()) + "\n}"
            if isinstance(part, dict)
            else json.dumps(part, indent=0)
        )
        for title, part in recorded.items()
    )
    RECORDED.write_text("{\n" + ",\n".join(sections) + "\n}\n")
