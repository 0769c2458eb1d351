"""The scenarios that pin the second release: house rules, `States`, generation 2, the measures."""

import functools
import hashlib
import itertools
import json
import random
import sys
import tempfile
from importlib import resources
from pathlib import Path

import gymnasium
import numpy as np

import ludo_agents
from compatibility import scenarios
from compatibility.scenarios import OPTIONS, batch, game, output, pettingzoo, single, vector
from ludo_env import Rules
from ludo_env.batch import BatchEnv, States

COMMANDS = (
    *("play", "review", "puzzles", "stats", "train"),
    *("arena", "solve", "compare", "grade", "dataset"),
)
HOUSE_TABLES = [
    ("classic,entry=one_or_six,pawns=3", 3),
    ("star,entry=any", 2),
    ("open,no_six_bonus,pawns=2", ["blue", "yellow"]),
    ("star,no_three_sixes,pawns=2", 4),
    ("classic,no_exact_home", 2),
    ("star,teams,pawns=2", 4),
    ("classic,teams,pawns=3", 4),
    ("open,teams,entry=any,no_six_bonus,no_three_sixes,no_exact_home,pawns=2", 4),
]
NEW_OPTIONS = [{}, {"observation": "raw", "idle_mask": "ones"}, {"observation": "planes"}]
# One for each part of hard-2 and of normal-2, and then the house rules that those leave out.
PLAYERS_TABLES = [
    *(("star", 2), ("classic", 2), ("open", 2), ("open,entry=any", 2), ("pawns=2", 2), ("star", 3)),
    *(("teams", 4), ("classic", 4), ("star", 4), ("open", 4), ("safe_squares", 4)),
    *(("entry=any", 4), ("star,entry=one_or_six,no_six_bonus", 3)),
    ("star,teams,no_three_sixes,no_exact_home", 4),
]
NUMBERED = ("easy-1", "normal-1", "hard-1", "expert-1", "normal-2", "hard-2", "expert-2")
WEIGHTS = ("easy", "normal", "hard", "normal-2", "hard-2")
GAMES = 6  # at each of PLAYERS_TABLES


class Trace(scenarios.Trace):
    info_keys = (*scenarios.Trace.info_keys, "opponents")
    event_fields = 8
    step_attributes = (*scenarios.FIELDS, "final_seat", "house_rules")


@functools.cache
def whole_games(rules, players):
    """Every roll with a move in some games: of `heuristic`, of chance, and of pawns in a pack."""
    envs, rng = BatchEnv(GAMES, rules, players, 8), random.Random(8)
    step, script = envs.reset(), ludo_agents.load("heuristic", 8)
    running, rolls = np.ones(GAMES, bool), []
    while running.any():
        rolls.append((now := envs.states())[running])
        pawns = scenarios.pawns_for(step.action_mask, rng, {})
        pawns[::3] = script.moves(now[::3])
        rear = np.where(now.action_mask, now.pawns[np.arange(GAMES), now.owner], 99).argmin(axis=1)
        pawns[2::3] = rear[2::3]  # which makes blocks all along the track
        step = envs.step(pawns)
        running &= ~step.terminated
    return States.concatenate(rolls)


def features_of(version, rules, players):
    return ludo_agents.features(whole_games(rules, players), version=version)


def features(trace, rules, players):
    trace.add(*(features_of(version, rules, players) for version in (1, 2, 3)))
    trace.add(ludo_agents.features(whole_games(rules, players)[:1]))
    return str(trace)


def whole_game_moves(trace, name, rules, players):
    states = whole_games(rules, players)
    if name.startswith("expert"):
        states = states[states.game == 0]
    trace.add(ludo_agents.load(name, 7).moves(states).tolist())
    return f"{len(states)} moves, {trace}"


def some_moves(name, rules, players):
    """Few enough to be interpreted."""
    rolls = scenarios.decisions(rules, players, 41 if name.startswith("expert") else 5)
    pawns = ludo_agents.load(name, 7).choose(rules, *rolls)
    return "".join("-" if pawn is None else str(pawn) for pawn in pawns)


def weights(name):
    data = (resources.files("ludo_checkpoints") / f"{name}.safetensors").read_bytes()
    return hashlib.sha256(data).hexdigest()[:16]


def states(trace, rules, players):
    positions, dice = scenarios.decisions(rules, players, 9)
    rolled = States.of(rules, positions, dice)
    for name in ("pawns", "turn", "sixes", "die", "owner", "seated", "winners", "action_mask"):
        trace.add(getattr(rolled, name))
    for distinct, passes in itertools.product((False, True), repeat=2):
        after, rows, pawns = rolled.afterstates(distinct=distinct, passes=passes)
        trace.add(after.pawns, after.turn, after.sixes, after.game, rows, pawns)
    for kind in ("features", "raw", "planes"):
        trace.add(seen := rolled.observe(kind), States.from_observations(seen).pawns)
    return str(trace)


def exact():
    """Each scenario that must give the same result to the bit, by name."""
    cases, modes = {}, ["NextStep", "SameStep", "Disabled"]
    for index, table in enumerate(HOUSE_TABLES):
        options = OPTIONS[index % len(OPTIONS)] | NEW_OPTIONS[index % len(NEW_OPTIONS)]
        label = f"{table[0]} {json.dumps(options)}"
        cases[f"game {table[0]}"] = Trace.of(game, *table)
        cases[f"states {table[0]}"] = Trace.of(states, *table)
        for scenario in (pettingzoo, batch, single):
            cases[f"{scenario.__name__} {label}"] = Trace.of(scenario, *table, options)
        cases[f"vector {label}"] = Trace.of(vector, *table, options, modes[index // 3])
    teams = "star,teams,pawns=2", 4, OPTIONS[1]
    for partner in ("self", "hard-2"):
        cases[f"single with {partner}"] = Trace.of(
            single, *teams, opponents="normal-2", partner=partner
        )
    cases["vector against the default"] = Trace.of(
        vector, "entry=any,pawns=2", 2, {}, "NextStep", opponents=None
    )
    pool = {"normal-2": 2, "hard-2": 1, "easy": 1, "heuristic": 1, "random": 1}
    cases["vector against a pool"] = Trace.of(vector, *teams, "SameStep", pool=pool)
    for rules, players in PLAYERS_TABLES:
        cases[f"features {rules} {players}"] = Trace.of(features, rules, players)
        for name in NUMBERED:
            label = f"whole games {name} {rules} {players}"
            cases[label] = Trace.of(whole_game_moves, name, rules, players)
    for name, table in itertools.product(NUMBERED[4:], HOUSE_TABLES[1::4]):
        cases[f"moves {name} {table[0]}"] = functools.partial(some_moves, name, *table)
    return cases | {f"weights {name}": functools.partial(weights, name) for name in WEIGHTS}


def chances(name, rules, players):
    return scenarios.chances(ludo_agents.load(name), rules, players, 97)


def arena(agents, rules, players):
    result = ludo_agents.arena(agents, rules, 24, 5, players=players, luck=True)
    found = [result["games"], result["rolls_per_game"], result["captures_per_game"]]
    for entry in result["agents"]:
        found += [entry["win_rate"], entry["without_luck"]["win_rate"], entry["takes_capture"]]
    return found


def compare(against):
    result = ludo_agents.compare("hard-2", "hard-1", "star,pawns=2", 2, 24, 5, against)
    return [result["difference"] / 100, result["a"]["win_rate"], result["b"]["win_rate"]]


def grade():
    result = ludo_agents.grade("hard-1", "star,pawns=3", 4, 5, judge="hard-2")
    return [result["points_lost"] / 100, result["decisions"], result["best_moves"]]


def close():
    """Each scenario that must give the same numbers to five places."""
    call = functools.partial
    pairs = [
        *itertools.product(["hard-2"], PLAYERS_TABLES),
        *itertools.product(["normal-2", "expert-2", "hard-2+1"], HOUSE_TABLES[1::4]),
    ]
    return {
        **{f"{name} {table[0]} {table[1]}": call(chances, name, *table) for name, table in pairs},
        "arena of three": call(arena, ["hard-2", "normal-2", "heuristic"], "star,pawns=2", 2),
        "arena of teams": call(arena, ["hard-2", "hard-1", "easy", "random"], "teams,pawns=2", 4),
        "compare": call(compare, None),
        "compare against a third": call(compare, "heuristic"),
        "grade": grade,
    }


def surface():
    """With Gymnasium's two environments, less what they inherit from Gymnasium."""
    names = scenarios.surface()
    for path, env, base in (
        ("make", gymnasium.make("Ludo-v0", opponents="random"), gymnasium.Env),
        ("make_vec", gymnasium.make_vec("Ludo-v0", opponents="random"), gymnasium.vector.VectorEnv),
    ):
        kind = type(env.unwrapped)
        names[path] = scenarios.arguments_of(kind)
        inherited = scenarios.members_of(base, path).keys() - {f"{path}.reset", f"{path}.step"}
        names |= {k: v for k, v in scenarios.members_of(kind, path).items() if k not in inherited}
    return names


def json_keys():
    def printed(command, *more):
        return json.loads(output(*command.split(), *more, "--json"))

    import ludo_train

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tiny = {"workers": 1, "games": 20, "parallel_games": 128, "eval_games": 4}
        tiny |= {"optimizer": "adam", "seat_layers": [4], "table_layers": [4]}
        lines = [f"{key} = {json.dumps(value)}" for key, value in tiny.items()]
        (folder / "stages.toml").write_text("\n".join([*lines, "[stage.a]"]), encoding="utf-8")
        output("train", "--out", folder / "stages", "--config", folder / "stages.toml")
        play = "play --players 2 --level random --seed 1 --name Ada"
        output(*play.split(), typed="1\n" * 500)
        results = {
            "arena": printed("arena easy random hard --players 2 --games 60 --luck --pawns 2"),
            "teams": printed("arena easy random --rules teams --games 2 --csv", folder / "a.csv"),
            "csv": scenarios.columns_of(folder / "a.csv"),
            "verdict": printed("compare hard random --games 60 --pawns 2"),
            "no verdict": printed("compare easy easy --against random --games 60 --pawns 2"),
            "grade": printed("grade easy --games 20"),
            "judged grade": printed("grade easy --pawns 4 --games 2"),
            "dataset": printed("dataset --games 1 --pawns 1 --out", folder / "a.npz"),
            "stats": printed("stats"),
            "train": ludo_train.train(folder / "run", tiny | {"opponents": ["easy"]}),
            "record": json.loads((folder / "run/record.json").read_bytes()),
            "stages": json.loads((folder / "stages/record.json").read_bytes()),
        }
        with np.load(folder / "a.npz") as data:
            results["arrays"] = {
                f"{key} {data[key].dtype.kind}{data[key].ndim}": "" for key in data
            }
    return sorted(scenarios.paths_in(results))


def rule_texts():
    house = itertools.product(("six", "one_or_six", "any"), *[(False, True)] * 4)
    names = ("entry", "six_bonus", "three_sixes", "exact_home", "teams")
    typed = ["teams", "Star, no-exact-home; entry = any", "blocks=false", "open,blocks=on,pawns=3"]
    return [
        *(str(Rules(**dict(zip(names, values, strict=True)))) for values in house),
        *(str(Rules.parse(text)) for text in typed),
    ]


if __name__ == "__main__":
    scenarios.record(sys.modules[__name__])
