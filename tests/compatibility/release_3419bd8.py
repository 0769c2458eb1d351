"""The scenarios that pin the third release: Swift, Master, rollouts, the exam and programs."""

import functools
import itertools
import json
import sys
import tempfile
from pathlib import Path

import ludo_agents
from compatibility import release_f63fa60, scenarios
from compatibility.release_f63fa60 import PLAYERS_TABLES, Trace, whole_games
from compatibility.scenarios import output, vector
from ludo_env import Rules

COMMANDS = (*release_f63fa60.COMMANDS, "standings", "serve", "analyse")
NEIGHBOURS = ("star", ("red", "blue"))
MASTERS_TABLES = [("star", 4), ("classic", 3), ("open", 2), NEIGHBOURS, ("teams,entry=any", 4)]
POSITION = "red=28,9,y,y green=4,y,y,y turn=red"


def masters_moves(rules, players):
    """Every 40th choice of some games, since each takes Master a while."""
    states = whole_games(rules, players)
    choices = states[states.action_mask.sum(axis=1) > 1]
    return "".join(map(str, ludo_agents.load("master-1", 7).moves(choices[::40])))


def exact():
    """Each scenario that must give the same result to the bit, by name."""
    cases = {}
    for rules, players in [*PLAYERS_TABLES, NEIGHBOURS]:
        moves = Trace.of(release_f63fa60.whole_game_moves, "swift-1", rules, players)
        cases[f"whole games swift-1 {rules} {players}"] = moves
    for rules, players in MASTERS_TABLES:
        cases[f"moves master-1 {rules} {players}"] = functools.partial(
            masters_moves, rules, players
        )
    cases["vector against swift"] = Trace.of(
        vector, "star,pawns=2", 3, {}, "NextStep", opponents="swift"
    )
    cases["weights swift"] = functools.partial(release_f63fa60.weights, "swift")
    return cases


def rollout():
    result = ludo_agents.rollout(
        "star", POSITION, 2, agent="swift-1", judge="hard-2", games=36, rolls=8
    )
    return [number for move in result["moves"] for number in (move["pawn"], move["chance"])]


def close():
    """Each scenario that must give the same numbers to five places."""
    cases = {
        f"swift-1 {rules} {players}": functools.partial(
            release_f63fa60.chances, "swift-1", rules, players
        )
        for rules, players in MASTERS_TABLES
    }
    round_robin = ["swift-1", "easy-1", "heuristic", "random"]
    return cases | {
        "arena of four": functools.partial(release_f63fa60.arena, round_robin, "star,pawns=2", 2),
        "rollout": rollout,
    }


def surface():
    """Of an agent's attributes, only those that the reference lists."""
    listed = ("moves", "act", "choose", "seed", "values", "win_chances", "move_chances")
    return {
        name: arguments
        for name, arguments in release_f63fa60.surface().items()
        if "Agent." not in name or name.rpartition(".")[2] in listed
    }


def json_keys():
    def printed(command, *more):
        return json.loads(output(*command.split(), *more, "--json"))

    with tempfile.TemporaryDirectory() as name:
        store = Path(name, "a.db")
        league = "arena easy random heuristic --players 2 --games 6 --pawns 2 --seed 0 --store"
        faulty = [lambda seen: 9, "random"]
        results = {
            "arena": printed(league, store),
            "standings": printed("standings", store),
            "faults": dict(ludo_agents.arena(faulty, "pawns=2", 2, on_fault="forfeit")),
            "exam": printed("grade random --decisions 20"),
            "moves": dict(ludo_agents.rollout("star", POSITION, 2, games=6, rolls=2)),
            "seats": dict(ludo_agents.rollout("star", POSITION, games=6, rolls=2)),
            "groups": printed("compare --a easy random --b easy random --games 8 --pawns 2"),
        }
    return sorted(scenarios.paths_in(results))


def rule_texts():
    presets = itertools.product(("classic", "star", "open"), ("", ",teams", ",pawns=2"))
    return [str(Rules.parse(preset + change)) for preset, change in presets]


if __name__ == "__main__":
    scenarios.record(sys.modules[__name__])
