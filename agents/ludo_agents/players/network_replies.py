"""A network's turns in an environment, played in one compiled call.

It is `ValueAgent.pick`, from the same parts, without a return to Python for each move.
"""

from typing import Any

from ludo_agents.players.lapses import Lapses, appeal, overlook
from ludo_agents.value.evaluator import write_chances
from ludo_agents.value.network import Network
from ludo_agents.value.parts import part_of
from ludo_agents.value.sparse import forward
from ludo_agents.value.vectors import GROUP
from ludo_env.engine import core, dice
from ludo_env.engine.rows import copy_rolled, play_into
from ludo_env.envs import stepping
from ludo_env.envs.replies import waits_for
from ludo_env.support.jit import Array, kernel

NO_LAPSES = Lapses()


@kernel
def _reply(
    rows: Array,
    bot: int,
    games: Array,
    config: Array,
    reward: Array,
    events: Array,
    shares: Array,
    share_routes: Array,
    best_response: bool,
    parts: Array,
    routes: Array,
    shapes: Array,
    seat_layers: int,
    described: Array,
    plan: Array,
    lists: Array,
    work: Array,
    boards: Array,
) -> int:
    seen, chances, moved = boards[4], described[0], 0
    for row in rows:
        game = games[row]
        miss_threat, miss_capture, hurry, taste = shares[part_of(game, share_routes)]
        while waits_for(game, bot):
            choices = core.distinct(game, game[core.LEGAL])
            best = dice.first_of(choices)
            if choices & (choices - 1):
                copy_rolled(game, seen)
                if miss_threat or miss_capture:
                    overlook(seen, dice.noise(game), miss_threat, miss_capture)
                count = 0
                for pawn in range(4):
                    if (choices >> pawn) & 1:
                        play_into(seen, pawn, boards[count])
                        count += 1
                logits = forward(
                    boards[:count],
                    False,
                    parts,
                    routes,
                    shapes,
                    seat_layers,
                    described,
                    plan,
                    lists,
                    work,
                )
                top = -1.0
                for index in range(count):
                    pawn = dice.first_of(choices)
                    choices &= choices - 1
                    write_chances(
                        boards[index], work[logits + index * GROUP :], best_response, chances
                    )
                    score = appeal(seen, pawn, chances[game[core.TURN]], hurry, taste)
                    if score > top:
                        top, best = score, pawn
            stepping.take_turn(game, best, config, reward, events)
            moved += 1
    return moved


def reply(network: Network, lapses: Lapses | None, *arguments: Any) -> int:
    arrays = (lapses or NO_LAPSES).arrays
    return network.packed.run(_reply.compiled, *arguments, *arrays, network.best_response)
