"""The games inside an environment: their arrays, and every check before a step."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ludo_env.arrays import observation
from ludo_env.arrays.states import States, from_rows
from ludo_env.engine import core, dice
from ludo_env.engine.board import seating
from ludo_env.engine.position import Position, from_state
from ludo_env.engine.rules import (
    Players,
    Rules,
    as_rules,
    check_die,
    check_move,
    checked_state,
    opening,
    running,
)
from ludo_env.errors import IllegalMoveError, LudoError, PositionError
from ludo_env.step import stepping
from ludo_env.step.options import IDLE_MASKS, REWARDS, Options
from ludo_env.support.bits import members
from ludo_env.support.checks import integer, integers
from ludo_env.support.jit import Array, kernel
from ludo_env.support.machine import require_memory

BYTES_PER_GAME = 800  # its row and two steps' results, without observations
BYTES_PER_OBSERVED_ITEM = 16  # four copies, in float32


class Step(stepping.Results):
    """What a step of many games gives. Games come first in every array; "by seat" is 4 wide."""

    # Programs unpack the ten fields, so further results are attributes beside the tuple.
    final_seat: Array | None = None  # whose `final_observation` it is, or -1
    house_rules: Array | None = None  # the observation's key, under house rules


@kernel
def _seed(rows: Array, games: Array, key: int, first_row: int) -> None:
    """Give each game the key for its distance from `first_row`."""
    for row in rows:
        game = games[row]
        game[stepping.KEY] = dice.derive(key, row - first_row)
        game[stepping.DEALT] = 0
        dice.seed_streams(game, dice.scramble(game[stepping.KEY]))  # for the game in progress


@kernel
def _first_refused(pawns: Array, legal: Array, strict: bool) -> int:
    """The first row whose pawn is not from 0 to 3 or, if `strict`, not legal. Else -1."""
    for row in range(len(pawns)):
        out_of_range = pawns[row] >> 2  # one test for both bounds
        if out_of_range or (strict and not (legal[row] >> pawns[row]) & 1):
            return row
    return -1


def _config(options: Options) -> Array:
    """The options as kernels read them: in the order of the items in `stepping`."""
    items = [
        options.illegal == "lose",
        options.skip_forced,
        REWARDS.index(options.reward),
        options.max_steps or -1,
        IDLE_MASKS[options.idle_mask],
    ]
    return np.array(items, np.int64)


class Runner:
    """Holds the games and checks what goes into them. The environment calls the kernels."""

    def __init__(
        self,
        size: int,
        rules: Rules | str,
        players: Players,
        options: Options,
        row_size: int = stepping.ROW_SIZE,
    ) -> None:
        self.rules = as_rules(rules)
        self.seats = seating(players)
        self.players = len(self.seats)
        self.options = options
        self.size = integer(size, "the number of games", 1)
        observed_items = math.prod(observation.KINDS[options.observation])
        game_bytes = BYTES_PER_GAME + BYTES_PER_OBSERVED_ITEM * observed_items
        require_memory(self.size * game_bytes, f"a batch of {self.size:,} games")

        # Both are starts, as `stepping` has them: the usual one, and that of the last reset.
        self.opening = np.append(opening(self.rules, self.seats), stepping.OPENING)
        self.start = self.opening
        self.everyone = np.arange(self.size, dtype=np.int64)  # the number of every row
        self.games = np.zeros((self.size, row_size), np.int64)
        self.games[:, core.GAME] = self.everyone
        self.legal = np.zeros(self.size, np.int64)  # (games,): a bit for each pawn that may move
        self.config = _config(options)
        self.house_rules = observation.house_rules(np.full(self.size, self.start[core.RULES]))
        self.seeded = False
        self.started = False

    def space(self, flat: bool) -> Any:
        space = observation.space(self.options.observation, self.house_rules is not None)
        return space["observation"] if flat else space

    def new_step(self, autoreset: bool = False) -> Step:
        """Arrays for a step to fill."""
        size = self.size
        kind = self.options.observation
        event_rows = size if self.options.events else 0
        final_rows = size if self.options.max_steps and autoreset else 0
        step = Step(
            observation.blank(size, kind),
            np.empty((size, 4), np.int8),  # action_mask
            np.empty(size, np.int64),  # seat
            np.empty((size, 4)),  # rewards
            np.empty(size, np.bool_),  # terminated
            np.empty(size, np.bool_),  # truncated
            np.empty(size, np.bool_),  # illegal
            np.empty((size, 4), np.int8),  # ranking
            np.empty((event_rows, 4, len(stepping.EVENT_KINDS)), np.int32),
            observation.blank(final_rows, kind),
        )
        step.final_seat = np.empty(final_rows, np.int64)
        step.house_rules = None if self.house_rules is None else self.house_rules.copy()
        return step

    def seen(self, out: Step, rows: int | slice) -> dict[str, Array]:
        """A copy of the observation dict of one game, or of several."""
        seen = {
            "observation": out.observation[rows].copy(),
            "action_mask": out.action_mask[rows].copy(),
        }
        if out.house_rules is not None:
            seen["house_rules"] = out.house_rules[rows].copy()
        return seen

    def checked_start(self, options: Mapping[str, Any]) -> Array:
        """Where the options of a `reset` say to start: a state, and then the first die."""
        position = options.get("position")
        die = options.get("die")
        if position is None:
            if die is not None:
                raise LudoError("the option 'die' needs a 'position'")
            return self.opening
        position = running(self.rules, position)
        state = checked_state(self.rules, position)
        if len(position.seats) != self.players:
            raise PositionError(f"this environment is for {self.players} players, not {position}")
        return np.array([*state, 0 if die is None else check_die(die)], np.int64)

    def seed(self, seed: int | None, row: int | None = None) -> None:
        """Draw all dice to come anew: of every game, or of one as if it were the only one."""
        key = dice.seed_key(seed)
        if row is None:
            _seed(self.everyone, self.games, key, 0)
            self.seeded = True
        else:
            _seed(self.everyone[row : row + 1], self.games, key, row)

    def prepare(self, seed: int | None, start: Array) -> None:
        """Set where games start from now on. Without a seed, the dice go on to new games."""
        if seed is not None or not self.seeded:
            self.seed(seed)
        self.start = start
        self.seats = members(start[core.SEATED])
        self.started = True

    def arguments(self, out: Step) -> tuple[stepping.Batch, stepping.Results, Any]:
        """The last three arguments of `step_games`, which writes to `out` through flat views."""
        batch = stepping.Batch(self.games, self.start, self.config, self.legal)
        observed, *others, final = out
        fields = [observation.flattened(observed), *others, observation.flattened(final)]
        return batch, stepping.Results._make(fields), out.final_seat

    def require_started(self) -> None:
        if not self.started:
            raise LudoError("call reset() first")

    def states(self) -> States:
        self.require_started()
        return from_rows(self.games[:, : core.ROLLED_SIZE].copy())

    def position(self, row: int) -> Position:
        self.require_started()
        return from_state(self.games[row].tolist())

    def die(self, row: int) -> int | None:
        self.require_started()
        return int(self.games[row, core.DIE]) or None

    def checked_pawn(self, pawn: Any) -> int:
        """The action for the only game."""
        number: int = pawn
        if type(pawn) is not int or not 0 <= pawn <= 3:
            try:
                number = integer(pawn, "a pawn", 0, 3)
            except LudoError:
                self._refuse(0, pawn)
        if self.options.illegal == "raise" and not self.legal.item() >> number & 1:
            self._refuse(0, number)
        return number

    def checked_pawns(self, pawns: Any, ignored: Array | None = None) -> Array:
        """The actions for all games. Compiled code checks no bounds, so none may slip through.

        `ignored` is (games,), true where any action will do. It comes back as pawn 0.
        """
        self.require_started()
        given = integers(pawns, "pawns", IllegalMoveError)
        if given.shape != (self.size,):
            raise IllegalMoveError(f"expected pawns of shape ({self.size},), not {given.shape}")
        checked = given.astype(np.int64)
        allowed = self.legal
        if ignored is not None:
            checked[ignored] = 0
            allowed = allowed | ignored  # true is the bit of pawn 0
        strict = self.options.illegal == "raise"
        if (row := _first_refused(checked, allowed, strict)) >= 0:
            self._refuse(row, given[row])
        return checked

    def _refuse(self, row: int, pawn: Any) -> None:
        """Raise the error that says why a game cannot take this pawn."""
        game = self.games[row].tolist()
        try:
            check_move(game, game[core.DIE], pawn.item() if isinstance(pawn, np.integer) else pawn)
        except IllegalMoveError as error:
            message = f"game {row}: {error}" if self.size > 1 else str(error)
            raise IllegalMoveError(message) from None
