"""Self-play: many games at once, and a TD(lambda) target for each position that they pass."""

import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.search import Moves, every_face
from ludo_env.arrays.states import States, from_rows, rows_of
from ludo_env.bots.bot import Bot, Seating, announce, ask_waiting
from ludo_env.engine import core, dice
from ludo_env.engine.rows import copy_rolled
from ludo_env.engine.rules import rules_of
from ludo_env.errors import FileError
from ludo_env.support.bits import bit_length, members
from ludo_env.support.jit import Array, kernel
from ludo_train.lessons import Lessons, Teacher
from ludo_train.settings import Settings
from ludo_train.setups import openings

LEARNER = -1  # in a lineup, beside the numbers of fixed opponents
_KEPT = [*range(core.BLOCKED), *range(dice.STREAMS, dice.GAME_SIZE)]  # the rest is derived
_WORD, _BITS = 2**32 - 1, (0, 32, 64, 96)


class Round(NamedTuple):
    states: States  # before the roll
    targets: Array  # by seat
    ours: Array  # by seat: whether the learner sat there
    finished: int  # games

    def sampled(self, settings: Settings, random: np.random.Generator) -> Lessons:
        batches = max(1, round(len(self.states) * settings.sample / settings.batch))
        chosen = random.permutation(len(self.states))[: batches * settings.batch]
        return Lessons(self.states, self.targets, self.ours).take(chosen)


@kernel
def _deal(rows: Array, games: Array, starts: Array, keys: Array) -> None:
    for index in range(len(rows)):
        dice.deal(games[rows[index]], starts[index], keys[index], True)


@kernel
def _roll(games: Array, before: Array, rolled: Array, pawns: Array, valued: Array) -> None:
    """Roll, and note a legal pawn, and whether there is a choice or a win that needs a value."""
    for row in range(len(games)):
        game = games[row]
        copy_rolled(game, before[row])
        core.set_die(game, dice.roll(game))
        copy_rolled(game, rolled[row])
        legal = game[core.LEGAL]
        pawns[row] = bit_length(legal) - 1
        wins = legal != 0 and core.would_win(game, game[core.DIE])
        valued[row] = wins or (legal != 0 and not core.only_move(game, legal))


@kernel
def _play(
    games: Array, lineups: Array, pawns: Array, noise: Array, explore: float, carry: Array
) -> None:
    """Play the best pawns, or now and then any. No error is carried back past that, or a win."""
    for row in range(len(games)):
        game, pawn = games[row], pawns[row]
        may_explore = pawn != core.NO_PAWN and lineups[row, game[core.TURN]] == LEARNER
        if may_explore and noise[row] < explore * dice.BITS:
            pawn = dice.any_of(game[core.LEGAL], dice.scramble(noise[row]))
            first = 4 * core.moving(game)
            carry[row] *= game[first + pawn] == game[first + pawns[row]]
        core.play(game, game[core.DIE], pawn)
        core.set_die(game, 0)
        carry[row] *= game[core.WINNER] == core.NOBODY


class SelfPlay:
    """The games of one worker. With opponents, the learner plays one side of each."""

    def __init__(
        self,
        settings: Settings,
        random: np.random.Generator,
        opponents: Sequence[Bot] = (),
        teacher: Teacher | None = None,
    ) -> None:
        self.settings, self.random = settings, random
        self.opponents, self.teacher = opponents, teacher
        self.starts, odds = openings(settings)
        self.thresholds = np.cumsum(odds)[:-1]
        self.games = np.zeros((settings.parallel_games, dice.GAME_SIZE), np.int64)
        self.games[:, core.GAME] = everyone = np.arange(settings.parallel_games, dtype=np.int64)
        self.lineups = np.full((settings.parallel_games, 4), LEARNER, np.int64)
        self._restart(everyone)

    def states(self) -> States:
        return from_rows(self.games[:, : core.ROLLED_SIZE].copy())

    def _restart(self, rows: Array) -> None:
        starts = self.starts[self.thresholds.searchsorted(self.random.random(len(rows)), "right")]
        _deal(rows, self.games, starts, self.random.integers(dice.BITS, size=len(rows)))
        if self.opponents and len(rows):
            self.lineups[rows] = self.random.integers(len(self.opponents), size=(len(rows), 4))
            for row, start in zip(rows, starts.tolist(), strict=True):
                seat = self.random.choice(members(start[core.SEATED]))
                rivals = members(core.opponents(start, seat))
                self.lineups[row, np.setdiff1d(range(4), rivals)] = LEARNER
        self._announce(rows)

    def _announce(self, rows: Array) -> None:
        announce(enumerate(self.opponents), rows, self.lineups[rows])
        if self.teacher and self.teacher.agent.has_memory():  # as a judge is: with all the seats
            announce([(True, self.teacher.agent)], rows, self.states().seated[rows])

    def _answer_for_opponents(
        self, evaluator: Evaluator, rolled: States, rows: Array, pawns: Array
    ) -> Array:
        """Ask the opponents for their pawns. Returns all seats' chances after those in `rows`."""
        seating, everyone = Seating(self.games, self.lineups), self.games[:, core.GAME].copy()
        for number, bot in enumerate(self.opponents):
            ask_waiting(bot, number, everyone, seating, pawns)
        return evaluator(rolled[rows].play(pawns[rows]))

    def play(self, evaluator: Evaluator, rolls: int) -> Round:
        settings, size = self.settings, len(self.games)
        before = np.empty((rolls, size, core.ROLLED_SIZE), np.int64)
        ahead, reached = np.zeros((2, rolls, size, 4))
        carry, ours = np.ones((rolls, size)), np.empty((rolls, size, 4), np.bool_)
        pawns, valued, finished = np.empty(size, np.int64), np.empty(size, np.bool_), 0
        for step in range(rolls):
            with_dice = np.empty_like(before[step])
            _roll(self.games, before[step], with_dice, pawns, valued)
            rolled, ours[step] = from_rows(with_dice), self.lineups == LEARNER
            if self.teacher:
                self.teacher.label(rolled[self.random.random(size) < settings.sample])
            # A roll without a choice is not evaluated: its target is the next position's.
            everywhere = settings.all_faces or step == rolls - 1
            rows = np.arange(size) if everywhere else np.flatnonzero(valued)
            own, theirs = rows, rows[:0]
            if self.opponents:
                is_theirs = self.lineups[rows, with_dice[rows, core.TURN]] != LEARNER
                own, theirs = rows[~is_theirs], rows[is_theirs]
            if settings.all_faces:
                best, values = every_face(evaluator, rolled)
                pawns[:], reached[step] = best[rows, rolled.die - 1], values[rows, rolled.die - 1]
                ahead[step] = values.mean(axis=1)
            else:
                moves = Moves(evaluator, rolled[own])
                best = moves.best()
                pawns[own], ahead[step, own] = moves.pawns[best], moves.values[best]
                reached[step] = ahead[step]
            if self.opponents:
                # They are asked about the true roll alone. The best move at each face stands in
                # for theirs to measure its luck, which still averages zero.
                values = self._answer_for_opponents(evaluator, rolled, theirs, pawns)
                ahead[step, theirs] += values - reached[step, theirs]
                reached[step, theirs] = values
            carry[step, rows] = settings.td_lambda
            noise = self.random.integers(dice.BITS, size=size)
            _play(self.games, self.lineups, pawns, noise, settings.explore, carry[step])
            over = np.flatnonzero(self.games[:, core.WINNER] != core.NOBODY)
            self._restart(over)
            finished += len(over)
        states = from_rows(before.reshape(-1, core.ROLLED_SIZE))
        targets = lambda_returns(ahead, reached, carry).reshape(-1, 4)
        return Round(states, targets, ours.reshape(-1, 4) & states.seated, finished)

    def lessons(self, evaluator: Evaluator) -> tuple[Lessons, Round]:
        """Play a round. Returns what to learn from it, in a random order, and the round."""
        played = self.play(evaluator, self.settings.round_rolls)
        if self.teacher:
            return self.teacher.lessons(self.random), played
        return played.sampled(self.settings, self.random), played

    def saved(self) -> Array:
        """The games in flight and the generator, as one row of integers."""
        state = self.random.bit_generator.state
        words = [state["state"][key] >> bit & _WORD for key in ("state", "inc") for bit in _BITS]
        words += [state["has_uint32"], state["uinteger"]]
        games = np.hstack([self.games[:, _KEPT], self.lineups])
        return np.concatenate([np.array(words, np.int64), games.ravel()])

    def restore(self, saved: Array) -> None:
        """Go on where `saved` was taken. It comes from a file, so nothing in it is trusted."""
        try:
            words, games = saved[:10].tolist(), saved[10:].reshape(len(self.games), len(_KEPT) + 4)
            halves = [sum(map(operator.lshift, words[at : at + 4], _BITS)) for at in (0, 4)]
            self.random.bit_generator.state = self.random.bit_generator.state | {  # type: ignore[operator]
                "state": dict(zip(("state", "inc"), halves, strict=True)),
                "has_uint32": words[8],
                "uinteger": words[9],
            }
            self.games[:, _KEPT], self.lineups[:] = games[:, :-4], games[:, -4:]
            rules = [rules_of(game) for game in self.games.tolist()]
            read = self.states()
            checked = States(rules, read.pawns, read.turn, read.sixes, seated=read.seated)
            known = np.isin(self.lineups, range(LEARNER, len(self.opponents)))
            if checked.winners.any() or not known.all():
                raise ValueError("no such game")
        except (IndexError, OverflowError, TypeError, ValueError):
            raise FileError("the run is damaged: its games in flight cannot be read") from None
        self.games[:, : core.ROLLED_SIZE] = rows_of(checked)
        self._announce(checked.game)


def lambda_returns(ahead: Array, reached: Array, carry: Array) -> Array:
    """For each step: the value `ahead`, plus `carry` times the error later found in `reached`.

    `reached` is the value of the position that the roll led to. Where `ahead` is the same, this
    is plain TD(lambda). Where it is the mean over all six faces, the luck of every roll cancels,
    and the target is nearly free of noise.
    """
    targets = ahead.copy()
    for step in reversed(range(len(targets) - 1)):
        targets[step] += carry[step, :, None] * (targets[step + 1] - reached[step])
    return targets
