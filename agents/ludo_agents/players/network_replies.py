"""A network's turns in an environment, played in one compiled call.

It is `pick_best`, from the same parts, without a return to Python for each move. `forward`,
`network` and `room` are those of `sparse`, or those of `pairs.compiled`.
"""

from typing import Any

from ludo_agents.players.lapses import PackedLapses, best_pawn, perceive
from ludo_agents.value import sparse
from ludo_agents.value.evaluator import write_chances
from ludo_agents.value.pairs import compiled
from ludo_agents.value.vectors import GROUP
from ludo_env.engine import core, dice
from ludo_env.engine.core import State
from ludo_env.engine.rows import play_into
from ludo_env.step.replies import waits_for
from ludo_env.step.stepping import Playing, take_turn
from ludo_env.support.bits import count_bits
from ludo_env.support.jit import Array, fixed_kernel, jitable


@jitable
def _judge_moves(
    forward: Any, state: State, pawns: int, chances: Array, network: Any, room: Any
) -> None:
    """Write a row of `chances`, by seat, for the move of each pawn that has a bit in `pawns`."""
    count = 0
    for pawn in range(4):
        if (pawns >> pawn) & 1:
            play_into(state, pawn, room.tile[count])
            count += 1
    logits_at = forward(count, False, network, room)
    for move in range(count):
        logits = room.work[logits_at + move * GROUP :]
        write_chances(room.tile[move], logits, network.best_response, chances[move])


@jitable
def _reply(
    forward: Any,
    rows: Array,
    bot: int,
    playing: Playing,
    lapses: PackedLapses,
    seen: Array,
    chances: Array,
    network: Any,
    room: Any,
) -> int:
    """Play a bot's turns in some games. Returns how many moves it made.

    Two arrays are scratch space: `seen`, (ROLLED_SIZE,), for the board as this player sees it, and
    `chances`, (4, 4), for each seat's chance after each different move.
    """
    moved = 0
    for row in rows:
        game = playing.games[row]
        while waits_for(game, bot):
            choices = core.distinct(game, game[core.LEGAL])
            if count_bits(choices) > 1:
                perceive(game, dice.noise(game), lapses, seen)
                _judge_moves(forward, seen, choices, chances, network, room)
                pawn = best_pawn(seen, chances[:, core.mover(game)], lapses)
            else:
                pawn = dice.first_of(choices)
            take_turn(game, pawn, playing)
            moved += 1
    return moved


@fixed_kernel
def by_features(
    rows: Array,
    bot: int,
    playing: Playing,
    lapses: PackedLapses,
    seen: Array,
    chances: Array,
    network: sparse.Packed,
    room: sparse.Scratch,
) -> int:
    return _reply(sparse.forward, rows, bot, playing, lapses, seen, chances, network, room)


@fixed_kernel
def by_pairs(
    rows: Array,
    bot: int,
    playing: Playing,
    lapses: PackedLapses,
    seen: Array,
    chances: Array,
    network: compiled.Packed,
    room: compiled.Scratch,
) -> int:
    return _reply(compiled.forward, rows, bot, playing, lapses, seen, chances, network, room)
