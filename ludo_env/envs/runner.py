"""The games inside an environment: their arrays, and every check before the step function."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ludo_env.engine import core, dice
from ludo_env.engine.board import seating
from ludo_env.engine.position import Position, from_state
from ludo_env.engine.rules import Players, Rules, as_rules, check_die, check_move, checked_state
from ludo_env.envs import observation, stepping
from ludo_env.envs.options import REWARDS, Options
from ludo_env.errors import IllegalMoveError, LudoError, PositionError
from ludo_env.support.checks import brief, integer
from ludo_env.support.jit import Array, kernel
from ludo_env.support.memory import require_memory

BYTES_PER_GAME = 2000  # its row, and two steps' results with every option on


class Step(NamedTuple):
    """What a step of many games gives. Games come first in every array; "by seat" is 4 wide."""

    observation: Array  # float32, of the seat to move
    action_mask: Array  # int8
    seat: Array  # who is to move
    rewards: Array  # by seat
    terminated: Array
    truncated: Array
    illegal: Array  # whether the pawn was illegal
    ranking: Array  # by seat: places from 1 where a game has just ended, else 0
    events: Array  # by seat and `EVENT_KINDS`: counts; empty without `events=True`
    final_observation: Array  # the last of a game that has just ended; empty without `max_steps`


@kernel
def _seed(games: Array, key: int) -> None:
    for row in range(len(games)):
        games[row, stepping.KEY] = dice.derive(key, row)
        games[row, stepping.DEALT] = 0


@kernel
def _first_refused(pawns: Array, legal: Array, strict: bool) -> int:
    for row in range(len(pawns)):
        if pawns[row] >> 2 or (strict and not (legal[row] >> pawns[row]) & 1):
            return row
    return -1


class Runner:
    def __init__(
        self, size: int, rules: Rules | str, players: Players, options: Options, autoreset: bool
    ) -> None:
        self.rules, self.seats, self.options = as_rules(rules), seating(players), options
        self.size = integer(size, "the number of games", 1)
        if self.size > 10_000:
            require_memory(self.size * BYTES_PER_GAME, f"a batch of {self.size:,} games")
        self.games = np.zeros((self.size, stepping.ROW_SIZE), np.int64)
        self.legal = np.zeros(self.size, np.int64)
        self.everyone = np.arange(self.size)
        self.config = np.array(
            [
                options.illegal == "lose",
                options.skip_forced,
                REWARDS.index(options.reward),
                options.max_steps or 0,
                autoreset,
            ]
        )
        self.start = self.opening = np.array(
            [*checked_state(self.rules, self.rules.start(self.seats)), stepping.OPENING]
        )
        self.players = len(self.seats)
        self.seeded = self.started = False

    def new_step(self) -> Step:
        size = self.size
        final = size if self.options.max_steps and self.config[stepping.AUTORESET] else 0
        return Step(
            np.empty((size, observation.SIZE), np.float32),
            np.empty((size, 4), np.int8),
            np.empty(size, np.int64),
            np.empty((size, 4)),
            np.empty(size, np.bool_),
            np.empty(size, np.bool_),
            np.empty(size, np.bool_),
            np.empty((size, 4), np.int8),
            np.empty((size * self.options.events, 4, len(stepping.EVENT_KINDS)), np.int32),
            np.empty((final, observation.SIZE), np.float32),
        )

    def checked_start(self, options: Mapping[str, Any] | None) -> Array:
        """Where the options of a `reset` say to start. Other keys are not ours to refuse."""
        if options is not None and not isinstance(options, Mapping):
            raise LudoError(f"options must be a dict, not {brief(options)}")
        position, die = (options or {}).get("position"), (options or {}).get("die")
        if position is None:
            if die is not None:
                raise LudoError("the option 'die' needs a 'position'")
            return self.opening
        position = Position.parse(position) if isinstance(position, str) else position
        state = checked_state(self.rules, position)
        if len(position.seats) != self.players:
            raise PositionError(f"this environment is for {self.players} players, not {position}")
        if position.winner is not None:
            raise PositionError(f"the game is over in {position}")
        return np.array([*state, 0 if die is None else check_die(die)])

    def prepare(self, seed: int | None, start: Array) -> None:
        """Set where games start from now on. Without a seed, the dice go on to new games."""
        if seed is not None or not self.seeded:
            _seed(self.games, dice.seed_key(seed))
        self.start, self.seeded, self.started = start, True, True
        self.seats = tuple(seat for seat in range(4) if start[core.SEATED] >> seat & 1)

    def run(self, rows: Array, pawns: Array, out: Step, adds: bool = False) -> None:
        stepping.step_games(
            rows, pawns, adds, self.games, self.legal, self.start, self.config, *out
        )

    def restart(self, rows: Array, out: Step) -> None:
        self.run(rows, np.full(len(rows), stepping.RESET), out)

    def require_started(self) -> None:
        if not self.started:
            raise LudoError("call reset() first")

    def position(self, row: int) -> Position:
        self.require_started()
        return from_state(self.games[row].tolist())

    def die(self, row: int) -> int | None:
        self.require_started()
        return int(self.games[row, stepping.DIE]) or None

    def checked_pawn(self, pawn: Any) -> int:
        """The action for the only game."""
        if type(pawn) is not int or not 0 <= pawn <= 3:
            try:
                pawn = integer(pawn, "a pawn", 0, 3)
            except LudoError:
                self._refuse(0, pawn)
        if not self.legal.item() >> pawn & 1 and self.options.illegal == "raise":
            self._refuse(0, pawn)
        return int(pawn)

    def checked_pawns(self, pawns: Any, ignored: Array | None = None) -> Array:
        """The actions for all games. Compiled code checks no bounds, so none may slip through."""
        self.require_started()
        try:
            given = np.asarray(pawns.detach().cpu() if hasattr(pawns, "detach") else pawns)
        except (TypeError, ValueError):
            raise IllegalMoveError(f"expected an array of pawns, not {brief(pawns)}") from None
        mixed = isinstance(pawns, list | tuple) and not {bool, np.bool_}.isdisjoint(
            map(type, pawns)
        )
        if given.dtype.kind not in "iu" or mixed:
            raise IllegalMoveError(
                f"pawns must be integers, not {'bool' if mixed else given.dtype}"
            )
        if given.shape != (self.size,):
            raise IllegalMoveError(f"expected pawns of shape ({self.size},), not {given.shape}")
        checked, strict = given.astype(np.int64), self.options.illegal == "raise"
        allowed = self.legal
        if ignored is not None:
            checked[ignored], allowed = 0, allowed | ignored
        if (row := _first_refused(checked, allowed, strict)) >= 0:
            self._refuse(row, int(given[row]))
        return checked

    def _refuse(self, row: int, pawn: Any) -> None:
        game = self.games[row].tolist()
        try:
            check_move(game, game[stepping.DIE], pawn)
        except IllegalMoveError as error:
            raise IllegalMoveError(f"game {row}: " * (self.size > 1) + str(error)) from None
