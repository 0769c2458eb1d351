"""A game's record, taken back to an earlier roll. A roll is given by its index."""

from collections.abc import Collection
from dataclasses import replace

from ludo_cli.session.lineup import HUMAN
from ludo_env import Record


def up_to(record: Record, roll: int) -> Record:
    """The game as it was when a roll's die was still to be played.

    Whoever left it later counts as leaving here.
    """
    die = record.die
    if roll < len(record.rolls):
        _, die, _ = record.rolls[roll]
    return replace(
        record,
        rolls=record.rolls[:roll],
        die=die,
        taken_back=tuple((index, pawn) for index, pawn in record.taken_back if index <= roll),
        resigned=None,
        forfeit=None,
        stand_ins=tuple((seat, min(since, roll), bot) for seat, since, bot in record.stand_ins),
        copied_rolls=min(record.copied_rolls, roll),
    )


def branch(record: Record, roll: int, seats: Collection[int]) -> Record:
    """The beginning of a new game that goes on from one roll of another, which counts as help.

    People take `seats`. Every other seat keeps whoever had it at that roll.
    """
    players = list(record.players)
    names = list(record.names)
    for seat, since, bot in record.stand_ins:
        if since <= roll and seat not in seats:
            players[seat] = bot
            names[seat] = None
    for seat in seats:
        players[seat] = HUMAN
    return replace(
        up_to(record, roll),
        players=tuple(players),
        names=tuple(names),
        stand_ins=(),
        helped=True,
        helped_seats=(),
        copied_rolls=roll,
    )
