"""The one door to an agent. Environments, tournaments, the trainer and the game all use it.

- An agent is **asked** only about rolls that happened, and that let two or more pawns move.
  A user's agent is not asked either where those stand together, except in `Ludo-v0`. Its
  observations show which of them moved, and they never change.
- It is **seeded** before it plays: with its environment, or before each piece of a tournament.
- It is **told** of each game before that game's first question, with the seats that it has there.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ludo_env.arrays.states import States, from_rows, refuse, rows_of
from ludo_env.drawing.reading import Reply
from ludo_env.engine import core, dice
from ludo_env.engine.rows import copy_rolled, first_illegal
from ludo_env.errors import AgentError, FaultError, LudoError
from ludo_env.step.stepping import Playing
from ludo_env.support.checks import as_array, brief, integer
from ludo_env.support.jit import Array, fixed_kernel

NO_KEYS = np.empty(0, np.int64)
NEVER_LEGAL = 4  # a pawn that can never move
QUOTED = 80  # characters from the end of a reply, in a message about it


class Bot:
    """What the door asks of a player. `ludo_agents` makes one from any form of agent."""

    name: str
    can_reply = False
    is_foreign = False  # somebody else's, and so not asked among pawns that stand together
    is_chat = False  # it is asked in words, and each answer is a `Reply`
    waited = 0.0  # seconds inside `pick` that were no thinking, such as a program's start

    def seed(self, seed: int | None) -> None:
        """Start its own random choices anew."""

    def has_memory(self) -> bool:
        """Whether it wants to hear of new games."""
        return False

    def on_new_games(self, games: Array, seats: Array) -> None:
        """Hear that it is about to play these seats, in games that begin under these numbers."""

    def pick(self, states: States, dice: Array, noise: Array) -> Any:
        """A legal pawn for each row, all of which have one. `dice` is `states.die`.

        All chance comes from `noise`, a key for each row, so that results do not depend on how
        games are grouped.
        """
        raise NotImplementedError

    def close(self) -> None:
        """End its process, if it has one. Another starts if it is asked again."""

    def reply(self, rows: Array, number: int, playing: Playing) -> int:
        """If it `can_reply`: play all its waiting turns, as `pick` would, in one compiled call.

        Returns how many moves it made.
        """
        raise NotImplementedError


class Seating(NamedTuple):
    """Games in progress, and who plays them."""

    games: Array  # rolled rows, with their dice's streams; each one's GAME is its index
    lineups: Array  # (games, 4 or more): the number of the bot at each seat
    keys: Array = NO_KEYS  # (games,), for the noise. Without them, it comes from the streams.
    first_column: int = 0  # of `lineups`: red's


def ask(bot: Bot, states: States, noise: Array) -> Array:
    """A bot's pawns, checked: compiled code trusts them."""
    rows = rows_of(states)
    if not len(rows):
        return np.empty(0, np.int64)
    answers = one_for_each(bot.name, bot.pick(states, states.die, noise), len(rows))
    pawns = as_pawns(answers)
    row = first_illegal(rows, pawns)
    if row >= 0:
        answer = answers.item(row) if isinstance(answers, np.ndarray) else answers[row]
        if isinstance(answer, Reply):
            fault = wrong_answer(answer)
            where = f"with a {states.die[row]} to play in {states.position(row)}"
            raise fault.worded(f"agent {bot.name!r} {fault.what}, {where}")
        try:
            refuse(rows[row].tolist(), answer)
        except LudoError as error:
            message = f"agent {bot.name!r} chose an illegal move: {error}"
            raise wrong_answer(answer).worded(message) from None
    return pawns


def one_for_each(name: str, answers: Any, count: int) -> Array | list[Any]:
    """What an agent gave for so many positions: an array of integers, or a list of anything."""
    if not isinstance(answers, list | tuple):
        array = as_array(answers, f"pawns from agent {name!r}", AgentError)
        if array.dtype.kind == "i" and array.shape == (count,):
            return array
        answers = array.tolist()
    if not isinstance(answers, list | tuple) or len(answers) != count:
        raise AgentError(
            f"agent {name!r} must give one pawn for each of {count} positions, not {brief(answers)}"
        )
    return list(answers)


def as_pawns(answers: Array | list[Any]) -> Array:
    """Answers as int64. One that is no pawn's number becomes `NEVER_LEGAL`."""
    if isinstance(answers, np.ndarray):
        return answers.astype(np.int64)
    return np.array([_as_pawn(answer) for answer in answers], np.int64)


def _as_pawn(answer: Any) -> int:
    try:
        return integer(answer.pawn if isinstance(answer, Reply) else answer, "a pawn", 0, 3)
    except LudoError:
        return NEVER_LEGAL


def wrong_answer(answer: Any) -> FaultError:
    """The fault of an answer that is no legal pawn."""
    if isinstance(answer, Reply):
        if answer.pawn is not None:
            return wrong_answer(answer.pawn)
        ending = answer.text if len(answer.text) <= QUOTED else f"...{answer.text[-QUOTED:]}"
        return FaultError(f"replied {ending!r}, which ends on no clear move", "unreadable")
    try:
        pawn = integer(answer, "a pawn", -(2**63))
    except LudoError:
        return FaultError(f"answered {brief(answer)}, which is no pawn's number", "unreadable")
    return FaultError(f"chose pawn {brief(pawn)}, which may not move", "illegal")


@fixed_kernel
def _gather(
    rows: Array, bot: int, seating: Seating, spare: bool, pawns: Array, asked: Array, noise: Array
) -> int:
    """Collect the games in which a bot has a choice. Where it has none, note its only move.

    The first rows of `asked` and `noise` get those games; returns how many. `pawns` is by game.
    With `spare`, pawns that stand together are no choice.
    """
    count = 0
    keys = seating.keys
    for row in rows:
        game = seating.games[row]
        legal = game[core.LEGAL]
        if not legal or seating.lineups[row, seating.first_column + core.mover(game)] != bot:
            continue
        pawns[row] = dice.first_of(legal)
        if legal & (legal - 1):
            if len(keys):
                keys[row] = dice.derive(keys[row], 0)
            if not (spare and core.only_move(game, legal)):
                copy_rolled(game, asked[count])
                noise[count] = keys[row] if len(keys) else dice.noise(game)
                count += 1
    return count


def ask_waiting(
    bot: Bot, number: int, rows: Array, seating: Seating, pawns: Array, by_pawn: bool = False
) -> None:
    """Write into `pawns` a bot's move in each of these games that waits for it.

    With `by_pawn`, a user's agent also chooses among pawns that stand together, unless it chats.
    """
    asked = np.empty((len(rows), core.ROLLED_SIZE), np.int64)
    noise = np.empty(len(rows), np.int64)
    spare = bot.is_chat or (bot.is_foreign and not by_pawn)
    if count := _gather(rows, number, seating, spare, pawns, asked, noise):
        pawns[asked[:count, core.GAME]] = ask(bot, from_rows(asked[:count]), noise[:count])


def announce(bots: Iterable[tuple[int, Bot]], games: Array, lineups: Array) -> None:
    """Tell each bot which seats it has in games that begin. Lineups hold the bots' numbers."""
    for number, bot in bots:
        if bot.has_memory() and (lineups == number).any():
            rows, seats = np.nonzero(lineups == number)
            bot.on_new_games(games[rows], seats)
