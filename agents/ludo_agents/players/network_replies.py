"""A network's turns in an environment, played in one compiled call.

It is `pick_best`, from the same parts, without a return to Python for each move.
"""

from typing import Any

from ludo_agents.players.lapses import PackedLapses, best_pawn, perceive
from ludo_agents.value import sparse
from ludo_agents.value.evaluator import write_chances
from ludo_agents.value.pairs import compiled
from ludo_agents.value.vectors import GROUP
from ludo_env.engine import core, dice
from ludo_env.engine.rows import play_into
from ludo_env.step.replies import waits_for
from ludo_env.step.stepping import Playing, take_turn
from ludo_env.support.jit import Array, fixed_kernel, jitable


@jitable
def _reply(
    forward: Any,
    rows: Array,
    bot: int,
    playing: Playing,
    lapses: PackedLapses,
    network: Any,
    room: Any,
) -> int:
    # Between two passes of the network, its room for features is free.
    after = room.tile  # its first four rows: the position after each different move
    seen = room.tile[4]  # the board as this player sees it
    by_seat = room.described[0]  # (4,): each seat's chance after one move
    chances = room.described[1]  # the mover's, after each different move
    moved = 0
    for row in rows:
        game = playing.games[row]
        while waits_for(game, bot):
            choices = core.distinct(game, game[core.LEGAL])
            best = dice.first_of(choices)
            if choices & (choices - 1):
                perceive(game, dice.noise(game), lapses, seen)
                count = 0
                for pawn in range(4):
                    if (choices >> pawn) & 1:
                        play_into(seen, pawn, after[count])
                        count += 1
                first = forward(count, False, network, room)
                for index in range(count):
                    logits = room.work[first + index * GROUP :]
                    write_chances(after[index], logits, network.best_response, by_seat)
                    chances[index] = by_seat[game[core.TURN]]
                best = best_pawn(seen, chances, lapses)
            take_turn(game, best, playing)
            moved += 1
    return moved


@fixed_kernel
def by_features(
    rows: Array, bot: int, playing: Playing, lapses: PackedLapses, network: Any, room: Any
) -> int:
    return _reply(sparse.forward, rows, bot, playing, lapses, network, room)


@fixed_kernel
def by_pairs(
    rows: Array, bot: int, playing: Playing, lapses: PackedLapses, network: Any, room: Any
) -> int:
    return _reply(compiled.forward, rows, bot, playing, lapses, network, room)
