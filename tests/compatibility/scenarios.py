"""What a program sees of this project, through its public names alone.

Each `release_COMMIT.py` chooses scenarios from here, and the JSON file of the same name holds what
they gave at that commit. To record one, install the commit and run
`python -m compatibility.release_COMMIT` in `tests/`, with an empty LUDO_HOME.
"""

import contextlib
import dataclasses
import hashlib
import importlib
import inspect
import io
import itertools
import json
import random
import re
from pathlib import Path
from unittest import mock

import gymnasium
import numpy as np

from ludo_cli.main import main
from ludo_env import Game, Record, ludo_v0
from ludo_env.batch import BatchEnv, random_games

MODULES = ("ludo_env", "ludo_env.ludo_v0", "ludo_env.batch", "ludo_agents", "ludo_train")
INTERNAL = {"pick"}
FIELDS = (
    *("observation", "action_mask", "seat", "rewards", "terminated", "truncated", "illegal"),
    *("ranking", "events", "final_observation"),
)
OPTIONS = [
    {},
    {"reward": "shaped", "events": True, "illegal": "play"},
    {"reward": "rank", "skip_forced": True},
    {"reward": "shaped", "max_steps": 25, "skip_forced": True, "events": True},
    {"illegal": "lose", "reward": "rank"},
    {"illegal": "lose", "max_steps": 12},
]


class Trace:
    """A digest of everything that is added, with the types and shapes of arrays.

    Later releases may add keys and fields, so it takes only those that the first one had.
    """

    info_keys = ("action_mask", "illegal", "seat", "ranking", "events")
    event_fields = 7
    step_attributes = FIELDS

    def __init__(self):
        self.hash = hashlib.sha256()

    @classmethod
    def of(cls, scenario, *arguments, **keywords):
        """A function that runs the scenario on a new trace."""
        return lambda: scenario(cls(), *arguments, **keywords)

    def add(self, *values):
        for value in values:
            if isinstance(value, dict):
                self.add(*itertools.chain(*sorted(value.items())))
            elif isinstance(value, np.ndarray):
                self.hash.update(f"{value.dtype}{value.shape}".encode() + value.tobytes())
            else:
                self.hash.update(repr(value).encode())

    def released(self, info):
        return {key: value for key, value in info.items() if key.lstrip("_") in self.info_keys}

    def __str__(self):
        return self.hash.hexdigest()[:16]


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


def game(trace, rules, players):
    over = played(rules, players)
    for event in over.events:
        trace.add(dataclasses.astuple(event)[: trace.event_fields])
    trace.add([(str(p), die, pawn) for p, die, pawn in over.turns], over.ranking, over.winner)
    trace.add(str(Record.of(over)), *random_games(2, rules, players, 5))
    return str(trace)


def pettingzoo(trace, rules, players, options, start=None):
    env, rng = ludo_v0.env(rules, players, **options), random.Random(1)
    for seed in (1, None):
        env.reset(seed=seed, options=start)
        for step, agent in enumerate(env.agent_iter()):
            seen, reward, terminated, truncated, info = env.last()
            trace.add(agent, seen, reward, terminated, truncated, trace.released(info), env.rewards)
            if step % 16 == 0:
                trace.add(*map(env.observe, env.agents), env.state(), str(env.position), env.die)
            over = terminated or truncated
            env.step(None if over else pawns_for(seen["action_mask"], rng, options))
    return str(trace)


def batch(trace, rules, players, options, start=None):
    envs, rng = BatchEnv(3, rules, players, 2, **options), random.Random(2)
    step = envs.reset(options=start)
    for _ in range(420):
        assert step._fields == FIELDS
        trace.add(*(getattr(step, name) for name in trace.step_attributes))
        step = envs.step(pawns_for(step.action_mask, rng, options))
    return str(trace)


def last_pawn(seen):
    return seen["action_mask"].nonzero()[0][-1]


def boldest(seen):
    return (seen["observation"][41::12] + seen["action_mask"]).argmax()


def single(trace, rules, players, options, start=None, **arguments):
    arguments = arguments or {"opponents": boldest}
    env = gymnasium.make("Ludo-v0", rules=rules, players=players, **options, **arguments)
    rng = random.Random(3)
    for seed in (3, None):
        seen, info = env.reset(seed=seed, options=start)
        trace.add(seen, trace.released(info))
        over = False
        while not over:
            seen, reward, *ended, info = env.step(pawns_for(info["action_mask"], rng, options))
            trace.add(seen, reward, ended, trace.released(info), env.unwrapped.action_masks())
            over = any(ended)
    return str(trace)


def vector(trace, rules, players, options, mode, start=None, **arguments):
    arguments = arguments or {"pool": [boldest, last_pawn]}
    envs = gymnasium.make_vec(
        "Ludo-v0", 3, rules=rules, players=players, autoreset_mode=mode, **options, **arguments
    )
    rng = random.Random(4)
    seen, info = envs.reset(seed=4, options=start)
    for _ in range(130):
        trace.add(seen, trace.released(info))
        seen, *results, info = envs.step(pawns_for(info["action_mask"], rng, options))
        trace.add(*results)
        if "final_obs" in info:
            trace.add(*info["final_obs"], info["_final_obs"], trace.released(info["final_info"]))
        if mode == "Disabled" and (over := results[1] | results[2]).any():
            seen, info = envs.reset(options={"reset_mask": over})
    return str(trace)


def decisions(rules, players, every):
    turns = played(rules, players).turns[::every]
    return [turn.position for turn in turns], [turn.die for turn in turns]


def chances(agent, rules, players, every):
    positions, dice = decisions(rules, players, every)
    both = agent.win_chances(rules, positions), agent.move_chances(rules, positions, dice)
    return np.nan_to_num(both, nan=-1).ravel().round(7).tolist()


def arguments_of(function):
    """Each argument as its name, whether it can be given by position, and its default."""
    return [
        [p.name, p.kind != p.KEYWORD_ONLY, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(function).parameters.values()
        if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
    ]


def members_of(kind, path):
    return {
        f"{path}.{key}": arguments_of(member)
        if inspect.isfunction(member) or inspect.ismethod(member)
        else None
        for key, member in inspect.getmembers(kind)
        if not key.startswith("_") and key not in INTERNAL and key not in dir(tuple)
    }


def surface():
    """Every public name, with its arguments; None for one that is not called."""
    names = {}
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            thing, path = getattr(module, name), f"{module.__name__}:{name}"
            is_class = inspect.isclass(thing)
            is_error = is_class and issubclass(thing, Exception)
            names[path] = arguments_of(thing) if callable(thing) and not is_error else None
            if is_class and not is_error:
                names |= members_of(thing, path)
    return names


def output(*arguments, typed=""):
    with (
        mock.patch("sys.stdin", io.StringIO(typed)),
        contextlib.redirect_stdout(io.StringIO()) as out,
        contextlib.suppress(SystemExit),
    ):
        main([str(argument) for argument in arguments])
    return out.getvalue()


def flags(commands):
    pattern = r"(?<![\w-])--[a-z][a-z-]*[a-z](?![\w-])"
    return {name: sorted(set(re.findall(pattern, output(name, "--help")))) for name in commands}


def paths_in(value, path=""):
    """Each key of some JSON, with the type of its value."""
    if isinstance(value, dict):
        return {found for key, item in value.items() for found in paths_in(item, f"{path}.{key}")}
    if isinstance(value, list):
        return {found for item in value for found in paths_in(item, f"{path}[]")}
    return {f"{path}: {type(value).__name__}"}


def columns_of(csv):
    heading = csv.read_text(encoding="utf-8").splitlines()[0].split(",")
    return {f"{index} {name}": "" for index, name in enumerate(heading)}


def recorded(release):
    return json.loads(Path(release.__file__).with_suffix(".json").read_bytes())


def record(release):
    """Write a release's JSON file, with a line for each scenario."""
    found = {
        "surface": release.surface(),
        "flags": flags(release.COMMANDS),
        "rules": release.rule_texts(),
        "exact": {name: case() for name, case in release.exact().items()},
        "close": {name: case() for name, case in release.close().items()},
        "json": release.json_keys(),  # last: it solves a table, which would change Expert's moves
    }
    sections = (
        f'"{title}": '
        + (
            "{\n" + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in part.items()) + "\n}"
            if isinstance(part, dict)
            else json.dumps(part, indent=0)
        )
        for title, part in found.items()
    )
    text = "{\n" + ",\n".join(sections) + "\n}\n"
    Path(release.__file__).with_suffix(".json").write_bytes(text.encode())
