"""One learner against bots, in many games at once: what both Gymnasium environments wrap."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ludo_env.engine import core
from ludo_env.engine.board import COLORS, seat_of
from ludo_env.engine.dice import check_seed, seed_key
from ludo_env.engine.rules import Players, Rules
from ludo_env.envs import observation, stepping
from ludo_env.envs.opponents import find_policy
from ludo_env.envs.options import Options
from ludo_env.envs.runner import Runner
from ludo_env.errors import LudoError
from ludo_env.support.checks import flag
from ludo_env.support.jit import Array

LEARNER = -1
MAX_DEALS = 200


class Versus:
    def __init__(
        self,
        size: int,
        rules: Rules | str = "classic",
        players: Players = 4,
        opponents: Any = None,
        *,
        pool: Sequence[Any] | None = None,
        seat: int | str | None = None,
        flat: bool = False,
        **options: Any,
    ) -> None:
        # Checkers and evaluation callbacks sample unmasked actions, so here the default is "play".
        checked = Options.checked({"illegal": "play"} | options)
        self.max_steps = checked.max_steps  # counts the learner's steps alone
        self.runner = Runner(size, rules, players, replace(checked, max_steps=None), False)
        self.flat = flag(flat, "flat")
        self.fixed_seat = None if seat in (None, "random") else seat_of(seat)
        self._check_seat(self.runner.opening)

        self.draws = pool is not None
        if pool is not None and (
            opponents is not None or not isinstance(pool, list | tuple) or not pool
        ):
            raise LudoError("pool must be a list of opponents, given in place of `opponents`")
        specs = pool or ("normal" if opponents is None else opponents)
        if not isinstance(specs, list | tuple):
            specs = [specs]
        elif not pool and len(specs) != self.runner.players - 1:
            raise LudoError(
                f"expected one opponent or a list of {self.runner.players - 1}, not of "
                f"{len(specs)}; to draw them from a list, give it as `pool`"
            )
        self.policies = [find_policy(spec) for spec in specs]

        self.out = self.runner.new_step()
        self.seats, self.steps = np.zeros((2, self.runner.size), np.int64)
        self.lineups = np.zeros((self.runner.size, 4), np.int64)
        self.space = observation.space()["observation"] if self.flat else observation.space()

    def _check_seat(self, start: Array) -> None:
        if self.fixed_seat is not None and not core.is_seated(start, self.fixed_seat):
            raise LudoError(f"the learner's seat, {COLORS[self.fixed_seat]}, is not in this game")

    def prepare(self, seed: int | None, options: Mapping[str, Any] | None) -> None:
        """Take the arguments of a `reset`."""
        start = self.runner.checked_start(options)
        self._check_seat(start)
        if seed is not None or not self.runner.seeded:
            seed = check_seed(seed)
            self.random = np.random.default_rng(seed_key(seed, "versus"))
            for policy in self.policies:
                policy.seed(int(self.random.integers(2**32)))
        self.runner.prepare(seed, start)

    def restart(self, rows: Array) -> None:
        """Begin games, and play to the learner's first decision. One without any is dealt again."""
        runner, out = self.runner, self.out
        if not len(rows):
            return
        seats, others = np.array(runner.seats), runner.players - 1
        places = self.random.integers(runner.players, size=len(rows))
        if self.fixed_seat is not None:
            places[:] = runner.seats.index(self.fixed_seat)
        elif runner.start is not runner.opening:
            places[:] = runner.seats.index(runner.start[core.TURN])
        self.seats[rows], self.steps[rows] = seats[places], 0
        self.lineups[rows, seats[places]] = LEARNER
        for gap in range(others):
            drawn = self.random.integers(len(self.policies), size=len(rows)) if self.draws else gap
            self.lineups[rows, seats[(places + gap + 1) % runner.players]] = drawn % len(
                self.policies
            )

        waiting = rows
        for _ in range(MAX_DEALS):
            runner.restart(waiting, out)
            self._let_bots_play(waiting)
            waiting = waiting[out.terminated[waiting]]
            if not len(waiting):
                out.rewards[rows] = 0
                return
        raise LudoError(f"in {MAX_DEALS} games from this start, the learner never had a decision")

    def step(self, rows: Array, pawns: Array) -> None:
        """Play the learner's checked pawns, and then the bots' replies."""
        runner, out = self.runner, self.out
        runner.run(rows, pawns, out)
        self._let_bots_play(rows)
        self.steps[rows] += 1
        ended = out.terminated[rows]
        if self.max_steps and len(late := rows[~ended & (self.steps[rows] >= self.max_steps)]):
            runner.run(late, np.full(len(late), stepping.STOP), out, adds=True)
        if len(over := rows[ended]):
            seen = observation.observations(
                runner.games[over], self.seats[over], np.zeros_like(over)
            )
            out.observation[over], out.action_mask[over] = seen["observation"], seen["action_mask"]

    def _let_bots_play(self, rows: Array) -> None:
        runner, out = self.runner, self.out
        while True:
            rows = rows[(out.seat[rows] != self.seats[rows]) & ~out.terminated[rows]]
            if not len(rows):
                return
            several = len(self.policies) > 1
            bots = self.lineups[rows, out.seat[rows]] if several else None
            for index, policy in enumerate(self.policies):
                if len(own := rows[bots == index] if several else rows):
                    seen = {
                        "observation": out.observation[own],
                        "action_mask": out.action_mask[own],
                    }
                    # If the bot fails, its turn must not pass to the learner: only a reset goes on.
                    runner.started = False
                    pawns = policy.ask(seen, runner.games, own, runner.games[own, stepping.DIE])
                    runner.started = True
                    runner.run(own, pawns, out, adds=True)

    def observe(self, rows: int | slice = slice(None)) -> Any:
        seen = self.out.observation[rows].copy()
        return (
            seen
            if self.flat
            else {"observation": seen, "action_mask": self.out.action_mask[rows].copy()}
        )

    def rewards(self) -> Array:
        return self.out.rewards[self.runner.everyone, self.seats]

    def info(self) -> dict[str, Array]:
        """Arrays with games first. `ranking` and `events` go by seat."""
        out = self.out
        info = {
            "action_mask": out.action_mask,
            "illegal": out.illegal,
            "seat": self.seats,
            "ranking": out.ranking,
        }
        if self.runner.options.events:
            info["events"] = out.events
        return {name: values.copy() for name, values in info.items()}
