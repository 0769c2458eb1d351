"""One learner against bots, in many games at once: what both Gymnasium environments wrap."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ludo_env.arrays.observation import flattened
from ludo_env.bots.bot import Bot, Seating, announce, ask_waiting
from ludo_env.bots.league import League
from ludo_env.engine import core
from ludo_env.engine.board import COLORS, seat_of
from ludo_env.engine.dice import check_seed, seed_key
from ludo_env.engine.rules import Players, Rules
from ludo_env.errors import LudoError
from ludo_env.step import replies, stepping
from ludo_env.step.options import Options
from ludo_env.step.replies import ILLEGAL, LINEUP, NO_BOT, SEAT, TERMINATED, Report
from ludo_env.step.runner import Runner
from ludo_env.step.stepping import Playing
from ludo_env.support import jit
from ludo_env.support.bits import members
from ludo_env.support.checks import flag
from ludo_env.support.jit import Array
from ludo_env.support.threads import check_threads, in_parts

MAX_DEALS = 200  # in which the learner has no decision, before a start is refused
GAMES_FOR_A_THREAD = 16  # fewer do not pay for waking one


class Versus:
    def __init__(
        self,
        size: int,
        rules: Rules | str,
        players: Players,
        options: Options,
        opponents: Any,
        pool: Any,
        partner: Any,
        seat: int | str | None,
        flat: bool,
        environment: str,
        threads: int = 1,
    ) -> None:
        runner = Runner(size, rules, players, options, replies.ROW_SIZE)
        self.runner = runner
        self.flat = flag(flat, "flat")
        self.threads = check_threads(threads)
        self.fixed_seat = None if seat in (None, "random") else seat_of(seat)
        self._check_seat(runner.opening)
        first = runner.seats[0]
        ally = core.partner(runner.opening, first)
        # Among the other seats, counted clockwise from the learner's.
        partner_at = None if ally == first else runner.seats.index(ally) - 1
        self.league = League(opponents, pool, partner, runner.players, partner_at, environment)

        self.out = runner.new_step()
        self.flags = np.zeros((3, runner.size), np.bool_)  # by TERMINATED, TRUNCATED and ILLEGAL
        self.reward = np.zeros(runner.size)  # (games,): the learner's, in the latest step
        self.random = np.random.default_rng()  # of seats and of the pool
        self.random_apart: dict[int, np.random.Generator] = {}  # by game, where it was seeded apart
        runner.games[:, LINEUP:SEAT] = NO_BOT

    def _check_seat(self, start: Array) -> None:
        if self.fixed_seat is not None and not core.is_seated(start, self.fixed_seat):
            raise LudoError(f"the learner's seat, {COLORS[self.fixed_seat]}, is not in this game")

    def checked_start(self, options: Mapping[str, Any]) -> Array:
        start = self.runner.checked_start(options)
        self._check_seat(start)
        return start

    def seed(self, seed: int | None) -> None:
        """Draw the dice, seats, opponents and their choices anew, in every game."""
        seed = check_seed(seed)
        self.random = np.random.default_rng(seed_key(seed, "versus"))
        self.random_apart = {}
        self.league.seed(self.random)
        self.runner.seed(seed)

    def seed_apart(self, seeds: Mapping[int, int]) -> None:
        """Give some games a seed each, with the draws of a single environment."""
        for row, seed in seeds.items():
            self.random_apart[row] = np.random.default_rng(seed_key(seed, "versus"))
            self.league.seed(self.random_apart[row])
            self.runner.seed(seed, row)

    def set_pool(self, pool: Any) -> None:
        self.league.set_pool(pool)
        self.league.forget_all_but(np.unique(self.runner.games[:, LINEUP:SEAT]))

    def _take_seats(self, rows: Array, start: Array, random: np.random.Generator) -> None:
        runner = self.runner
        seats = np.array(members(start[core.SEATED]))
        places = random.integers(runner.players, size=len(rows))  # the learner's, as an index there
        if self.fixed_seat is not None or start[core.DIE] != stepping.OPENING:
            chosen = start[core.TURN] if self.fixed_seat is None else self.fixed_seat
            places[:] = seats.searchsorted(chosen)
        # (games, players): the seats, from the learner's on.
        clockwise = seats[(places[:, None] + np.arange(runner.players)) % runner.players]
        runner.games[rows, LINEUP:SEAT] = NO_BOT
        runner.games[rows, SEAT] = clockwise[:, 0]
        runner.games[rows[:, None], LINEUP + clockwise[:, 1:]] = self.league.draw(random, len(rows))

    def _open(self, rows: Array, start: Array) -> None:
        """Seat the players of games that are about to begin."""
        together = rows
        if self.random_apart:
            together = np.array([row for row in rows if row not in self.random_apart], np.int64)
            for row in np.setdiff1d(rows, together):
                self._take_seats(np.array([row]), start, self.random_apart[row])
        if len(together):
            self._take_seats(together, start, self.random)
        self._announce(rows)

    def _announce(self, rows: Array) -> None:
        announce(self.league.bots.items(), rows, self.runner.games[rows, LINEUP:SEAT])

    def restart(self, rows: Array, start: Array) -> None:
        """Begin games, and play to the learner's first decision."""
        self.step(rows, np.full(len(rows), stepping.RESET, np.int64), rows, start)

    def step(self, rows: Array, pawns: Array, new: Sequence[int] | Array, start: Array) -> None:
        """Play checked pawns, or RESET in the rows that are `new`; and then the bots' replies."""
        runner = self.runner
        runner.started = False  # if a bot fails, its turn must not pass to the learner
        if len(new):
            self._open(np.asarray(new), start)
        for _ in range(MAX_DEALS):
            if not self._play(rows, pawns, start):
                runner.started = True
                return
            # A game in which the learner had no decision is dealt again.
            rows = rows[self.flags[TERMINATED, rows] & (runner.games[rows, stepping.STEPS] == 0)]
            pawns = np.full(len(rows), stepping.RESET, np.int64)
            self._announce(rows)
        raise LudoError(f"in {MAX_DEALS} games from this start, the learner never had a decision")

    def _play(self, rows: Array, pawns: Array, start: Array) -> int:
        """Returns how many games ended before the learner's first decision."""
        runner = self.runner
        playing = Playing(runner.games, runner.config, self.out.rewards, self.out.events)
        replies.begin(rows, pawns, start, playing)
        while self._let_each_bot_move(rows, playing):
            pass
        seen = flattened(self.out.observation), self.out.action_mask, runner.legal
        report = Report(*seen, self.flags, self.out.ranking, self.reward)
        return replies.report(rows, playing, report)

    def _let_each_bot_move(self, rows: Array, playing: Playing) -> bool:
        """Returns whether a bot may still have a turn."""
        runner = self.runner
        bots = self.league.bots
        is_compiled = jit.compiles(runner.size)
        may_go_on = False
        for slot, bot in bots.items():
            if is_compiled and bot.can_reply:
                # It plays all its turns, so only another bot can give it more.
                if self._reply(bot, slot, rows, playing) and len(bots) > 1:
                    may_go_on = True
                continue
            chosen = np.full(runner.size, core.NO_PAWN, np.int64)
            seating = Seating(runner.games, runner.games, first_column=LINEUP)
            ask_waiting(bot, slot, rows, seating, chosen, by_pawn=True)
            if replies.play(rows, chosen, playing):
                may_go_on = True
        return may_go_on

    def _reply(self, bot: Bot, slot: int, rows: Array, playing: Playing) -> int:
        threads = min(self.threads, len(rows) // GAMES_FOR_A_THREAD)
        if threads < 2:
            return bot.reply(rows, slot, playing)
        counts: list[int] = []
        in_parts(
            lambda part: counts.append(bot.reply(rows[part], slot, playing)), len(rows), threads
        )
        return sum(counts)

    def observe(self, rows: int | slice) -> Any:
        return self.out.observation[rows].copy() if self.flat else self.runner.seen(self.out, rows)

    def info(self, rows: Any) -> dict[str, Any]:
        """Of one game, or of all. `ranking`, `opponents` and `events` go by seat."""
        out = self.out
        games = self.runner.games
        is_one = isinstance(rows, int)
        info = {
            "action_mask": out.action_mask[rows].copy(),
            "illegal": self.flags.item(ILLEGAL, rows) if is_one else self.flags[ILLEGAL].copy(),
            "seat": games.item(rows, SEAT) if is_one else games[:, SEAT].copy(),
            "ranking": out.ranking[rows].copy(),
            "opponents": self.league.numbers[games[rows, LINEUP:SEAT]],
        }
        if self.runner.options.events:
            info["events"] = out.events[rows].copy()
        return info
