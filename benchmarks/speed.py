"""Measure speed and memory beside the peers, and print the tables of docs/performance.md."""

import functools
import sys
from collections.abc import Iterator

import commands
import peers
import plain_agent
import workloads
from common import MOMENT, ROOT, Work, rates, run_sections, show, some

import ludo_agents
from ludo_env import ludo_v0
from ludo_env.batch import BatchEnv, random_games
from ludo_env.support.shell import command_line

BOUND = ("--games", 4) if MOMENT else ("--minutes", 0.4)


def one_core() -> None:
    ludo = ludo_v0.env()
    four = peers.connect_four()
    ludo.reset(seed=0)
    groups = {
        "`BatchEnv.step`, 4,096 games": (
            workloads.batch(4096),
            {"`maedn` with observations": lambda: peers.maedn(True)},
        ),
        "`random_games`": (
            lambda: int(random_games(2000).moves.sum()),
            {"`maedn` without observations": lambda: peers.maedn(False)},
        ),
        "PettingZoo loop": (
            lambda: peers.pettingzoo_game(ludo),
            {
                "`connect_four_v3`": lambda: peers.pettingzoo_game(four),
                "`ludopy`": peers.ludopy,
                "`ludo-king-engine`": peers.ludo_king,
            },
        ),
    }
    rows = []
    for name, (work, others) in groups.items():
        ours, *theirs = rates([work, *others.values()])
        for peer, rate in zip(others, theirs, strict=True):
            rows.append(
                [
                    name,
                    f"{round(ours, -3):,.0f}",
                    peer,
                    f"{round(rate, -2):,.0f}",
                    f"{ours / rate:.1f}",
                ]
            )
    show(["one core", "moves/s", "peer", "moves/s", "ratio"], rows)


def against_bots() -> None:
    """Steps of the learner, each with three bots' replies, at four players under star."""
    names = "random", "heuristic", "swift-1", "normal-1", "hard-1", "hard-2"
    works = [workloads.vector(name) for name in names]
    for work in works:
        workloads.repeated(work, 150)()  # until the games are at every stage
    singly = [workloads.single("Ludo-v0", rules="star", opponents=name) for name in names]
    found = zip(names, rates(works), rates(singly), strict=True)
    rows = ([f"`{name}`", *(f"{round(rate, -2):,.0f}" for rate in both)] for name, *both in found)
    show(["steps a second against", "`make_vec`, 1,024 games", "`gymnasium.make`"], rows)


class _Borrowed:
    """A user's value function, which happens to be hard-1's."""

    def __init__(self) -> None:
        self.values = ludo_agents.load("hard-1").values


def _afterstates() -> Work:
    envs = BatchEnv(4096, "star", seed=0)
    step = envs.reset()
    for _ in range(300):
        step = envs.step(workloads.random_pawns(step.action_mask))
    states = envs.states()
    return lambda: len(states.afterstates().after)


def _compare(pairs: dict[tuple[str, str], list[float]]) -> None:
    rows = (
        [name, f"{ours:,.0f}", other, f"{theirs:,.0f}", f"{ours / theirs:.2f}"]
        for (name, other), (ours, theirs) in pairs.items()
    )
    show(["one core", "a second", "beside", "a second", "ratio"], rows)


def own_agents() -> None:
    pairs = {
        ("`States.afterstates`, 4,096 rows", "`BatchEnv.step`"): rates(
            [_afterstates(), workloads.batch(4096, rules="star")]
        ),
        ("arena games, a user's `values` that calls `hard-1`'s", "`hard-1`"): rates(
            [workloads.arena(agent, "heuristic", 1000) for agent in (_Borrowed(), "hard-1")]
        ),
    }
    for name in ("random", "normal"):
        works = (
            workloads.single("Ludo-v0", rules="star", opponents=name),
            workloads.single("CartPole-v1"),
        )
        pairs[f"`gymnasium.make` steps against `{name}`", "`CartPole-v1`"] = rates(works)
    _compare(pairs)


def _named_beside_its_object(name: str) -> Iterator[tuple[tuple[str, str], list[float]]]:
    """Each arena includes the start of the agent's process."""
    text = f"{ROOT / 'benchmarks/plain_agent.py'}:{name}"
    made = getattr(plain_agent, name)
    itself = made() if isinstance(made, type) else made
    arena = functools.partial(workloads.arena, other="random", games=10_000)
    long_arena = functools.partial(arena, games=50_000)
    works = {
        "arena, 10,000 games": (arena(text), arena(itself)),
        "the same with a time limit": (arena(text, move_seconds=1), arena(itself)),
        "50,000 games with a time limit": (long_arena(text, move_seconds=1), long_arena(itself)),
        "`make_vec` steps, 1,024 games": (workloads.vector(text), workloads.vector(itself)),
        "the same, 64 games": (workloads.vector(text, 64), workloads.vector(itself, 64)),
    }
    for label, pair in works.items():
        yield (f"`plain_agent.py:{name}`, {label}", "as an object"), rates(pair, rounds=3)


def named_code() -> None:
    names = "act", "Batched", "Race"
    _compare(dict(row for name in names for row in _named_beside_its_object(name)))


def entrants() -> None:
    """Whole arenas against `random` at two players, with the start of every process."""
    file = ROOT / "benchmarks/plain_agent.py"

    def decisions(*arguments: str) -> int:
        table = [f"exec:{command_line(sys.executable, file, *arguments)}", "random"]
        return ludo_agents.arena(table, "star", some(10_000))["agents"][0]["decisions"]

    with_ids, bare = rates([decisions, lambda: decisions("--bare")], rounds=3)
    rows = [["with ids", f"{with_ids:,.0f}"], ["with bare numbers", f"{bare:,.0f}"]]
    show(["a trivial program in Python", "decisions a second"], rows)
    slow = "arena", f"{file}:ponder", "random", "--games", some(6000), "--workers"
    one, two = (commands.command(*slow, count)[0] for count in (1, 2))
    row = ["`ludo arena`, a pure Python agent", f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}"]
    show(["seconds", "one worker", "two workers", "speed-up"], [row])


def own_models() -> None:
    """hard-1's recipe: our network, and the same one given as a plain module."""
    recipe = "--config", ROOT / "checkpoints/hard.toml", "--workers", 1, *BOUND
    module = "--model", f"{ROOT / 'benchmarks/plain_module.py'}:Hard", "--encoder", "features-1"
    runs = commands.training(*recipe, *module), commands.training(*recipe)
    names = "training positions, a plain `nn.Module`", "our network"
    _compare({names: [run["rolls"] / run["seconds"] for run in runs]})


def two_cores() -> None:
    runs = [commands.training(*BOUND, "--workers", workers) for workers in (1, 2)]
    pairs = {
        f"`BatchEnv.step` alone, {games:,} games, moves/s": rates(
            [workloads.batch(games, False, threads=n) for n in (1, 2)]
        )
        for games in (4096, 16_384)
    }
    pairs["arena, `hard-1` and three `heuristic`, games/s"] = rates(
        [workloads.arena("hard-1", "heuristic", 5040, threads=n) for n in (1, 2)], rounds=2
    )
    pairs["`make_vec` against `normal`, 1,024 games, steps/s"] = rates(
        [workloads.repeated(workloads.vector("normal", threads=n), 50) for n in (1, 2)]
    )
    pairs["training, 49,508 weights, games/s"] = [run["games"] / run["seconds"] for run in runs]
    pairs["training, updates/s"] = [run["updates"] / run["seconds"] for run in runs]
    rows = (
        [name, f"{one:,.0f}", f"{two:,.0f}", f"{two / one:.2f}"]
        for name, (one, two) in pairs.items()
    )
    show(["", "one core", "two cores", "ratio"], rows)


def growth() -> None:
    small, large = rates([workloads.batch(games) for games in (1024, 10_240)])
    rows = [["`BatchEnv.step`", "1,024", f"{10 * small / large:.1f}", "", ""]]
    table = ["arena", "hard-1", "heuristic", "heuristic", "heuristic", "--games"]
    (short, low), (long, high) = (
        commands.command(*table, games) for games in (some(5000), some(50_000))
    )
    rows.append(["`ludo arena`", "5,000", f"{long / short:.1f}", f"{low:.0f}", f"{high:.0f}"])
    few, many = (
        commands.training("--games", games, "--workers", 2) for games in (some(3000), some(30_000))
    )
    ratio = many["seconds"] / few["seconds"]
    rows.append(
        [
            "`ludo train`, two workers",
            "3,000",
            f"{ratio:.1f}",
            f"{few['peak']:.0f}",
            f"{many['peak']:.0f}",
        ]
    )
    show(["", "games", "time for ten times as many", "peak MiB", "at ten times"], rows)


if __name__ == "__main__":
    run_sections(
        __doc__,
        [one_core, against_bots, own_agents, named_code, entrants, own_models, two_cores, growth],
    )
