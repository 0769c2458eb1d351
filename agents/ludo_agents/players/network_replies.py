"""A network's turns in an environment, played in one compiled call.

It is `pick_best`, from the same parts, without a return to Python for each move.
"""

from ludo_agents.players.lapses import PackedLapses, best_pawn, perceive
from ludo_agents.value.evaluator import write_chances
from ludo_agents.value.sparse import Packed, Scratch, forward
from ludo_agents.value.vectors import GROUP
from ludo_env.engine import core, dice
from ludo_env.engine.rows import play_into
from ludo_env.step.replies import waits_for
from ludo_env.step.stepping import Playing, take_turn
from ludo_env.support.jit import Array, fixed_kernel


@fixed_kernel
def reply(
    rows: Array, bot: int, playing: Playing, lapses: PackedLapses, network: Packed, room: Scratch
) -> int:
    # Between two passes of the network, its room for features is free.
    after, seen, by_seat, chances = room.tile, room.tile[4], room.described[0], room.described[1]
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
