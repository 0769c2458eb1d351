"""Work that the first release can do too. Run as a script, it times what its input names."""

import functools
import itertools
import sys
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
import peers
import plain_agent
from common import Work, some

import ludo_agents
from ludo_env import ludo_v0
from ludo_env.batch import BatchEnv, random_games

# For each mask, twelve pawns among which every legal one is equally common.
CHOICES = np.array([np.resize(np.flatnonzero(mask >> np.arange(4) & 1), 12) for mask in range(16)])
RANDOM = np.random.default_rng(0)
HARD_1 = "hard-1" if hasattr(ludo_agents, "compare") else "hard"  # its name in the first release


def random_pawns(masks: np.ndarray) -> np.ndarray:
    bits = (masks.view("<u4")[:, 0] * np.uint32(0x01020408)) >> 24  # four bytes as four bits
    return CHOICES.take(12 * bits + RANDOM.integers(12, size=len(bits), dtype=np.uint8))


def repeated(work: Work, times: int) -> Work:
    return lambda: sum(work() for _ in range(some(times, 1)))


def batch(games: int, choose: bool = True, rules: str = "classic", **options: Any) -> Work:
    """Steps with random legal pawns. Without `choose`, the step alone, on pawns drawn before."""
    envs = BatchEnv(games, rules, 4, seed=0, illegal="raise" if choose else "play", **options)
    step = envs.reset()
    drawn = RANDOM.integers(4, size=(16, games))

    def work() -> int:
        nonlocal step
        step = envs.step(random_pawns(step.action_mask) if choose else drawn[RANDOM.integers(16)])
        return games

    repeated(work, 300)()  # out of the opening, where every pawn is in its yard
    return work


def vector(opponents: Any, games: int = 1024, mode: str | None = None, **options: Any) -> Work:
    envs = gymnasium.make_vec("Ludo-v0", games, mode, rules="star", opponents=opponents, **options)
    seen = envs.reset(seed=0)[0]

    def work() -> int:
        nonlocal seen
        seen = envs.step(random_pawns(seen["action_mask"]))[0]
        return games

    work()
    return work


def single(name: str, **arguments: Any) -> Work:
    """Steps of any Gymnasium environment, with actions drawn before."""
    env = gymnasium.make(name, **arguments)
    env.reset(seed=0)
    actions = itertools.cycle(RANDOM.integers(env.action_space.n, size=9973).tolist())

    def work() -> int:
        for action in itertools.islice(actions, 200):
            if any(env.step(action)[2:4]):
                env.reset()
        return 200

    return work


def arena(agent: Any, other: str, games: int, **options: Any) -> Work:
    table = [agent, other, other, other]
    return lambda: ludo_agents.arena(table, "star", some(games), **options)["games"]


def pettingzoo() -> Work:
    env = ludo_v0.env()
    env.reset(seed=0)
    return lambda: peers.pettingzoo_game(env)


# Each piece of work takes a fraction of a second. A dozen of the vector ones make a whole game.
WORKS: dict[str, Callable[[], Work]] = {
    **{
        f"`make_vec`, {games:,} games, against `{name}`": functools.partial(
            lambda name, games: repeated(
                vector(name.replace("hard-1", HARD_1), games), 8192 // games
            ),
            name,
            games,
        )
        for games, names in ((1024, "random heuristic normal hard-1"), (64, "random normal"))
        for name in names.split()
    },
    **{
        f"`gymnasium.make`, against {label}": functools.partial(
            lambda agent: repeated(single("Ludo-v0", rules="star", opponents=agent), 10), agent
        )
        for label, agent in (("`random`", "random"), ("a function", plain_agent.act))
    },
    "`BatchEnv.step`, 4,096 games": lambda: repeated(batch(4096), 100),
    "`random_games`, moves": lambda: lambda: int(random_games(some(5000)).moves.sum()),
    "PettingZoo loop": lambda: repeated(pettingzoo(), 30),
    "arena, four `random`, games": lambda: arena("random", "random", 2520),
    "arena, a function and three `random`, games": lambda: arena(plain_agent.act, "random", 1000),
    "arena, four `heuristic`, games": lambda: arena("heuristic", "heuristic", 2520),
    "arena, `hard-1` and three `heuristic`, games": lambda: arena(HARD_1, "heuristic", 500),
    "the same on two cores": lambda: arena(HARD_1, "heuristic", 5040, threads=2),
}

if __name__ == "__main__":
    random_games(128)  # as in any long program, small batches run compiled from here on
    made = functools.cache(lambda name: WORKS[name]())
    for line in sys.stdin:
        chosen = made(line.strip())
        start = time.perf_counter()
        print(chosen(), time.perf_counter() - start, flush=True)
