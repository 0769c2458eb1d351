"""What the statistics and the puzzles need of one person's part in one game."""

from datetime import datetime
from typing import Any, NamedTuple

from ludo_cli.coach.analysis import Analysis, Judged
from ludo_cli.coach.skill import Slips, is_measured
from ludo_cli.coach.tutor import COSTLY, SLIGHT
from ludo_cli.session.cast import Cast, helped_people
from ludo_env import Record
from ludo_env.engine import core
from ludo_env.engine.position import from_state
from ludo_env.support.bits import members

KEPT_MISTAKES = 5  # of each person in a game
DECIDED = 0.1  # a game that a person gave up counts for a skill if their chance was so near 0 or 1


class Mistake(NamedTuple):
    cost: float
    position: str
    die: int
    pawn: int
    kind: str


class Sitting(NamedTuple):
    """The cache holds these, so a change needs a new `summaries.VERSION`."""

    game: str  # its file's name, time and size
    date: str
    name: str  # without one, the colour; but "" for somebody who played alone
    rules: str
    players: int
    opponents: list[str]
    fair_share: float  # of the wins, among equal players
    is_over: bool  # the game, and not just their part in it
    won: bool | None  # None while they can go on, and where another's resignation left no winner
    helped: bool
    given_away: float  # the chance to win that all their moves cost
    blindly: float  # what moves at random would have given away at the same choices
    lost_by_kind: dict[str, float]
    slips: Slips
    shows_skill: bool  # whether it counts for their skill
    dice: str  # the seed, the seat, and every face in order
    bots_dice: list[str]  # likewise
    mistakes: list[Mistake]  # the costliest, for puzzles; also of moves that were taken back

    @classmethod
    def of_json(cls, fields: list[Any]) -> "Sitting":
        plain = cls(*fields)
        mistakes = [Mistake(*mistake) for mistake in plain.mistakes]
        return plain._replace(slips=Slips(*plain.slips), mistakes=mistakes)


class _Lapse(NamedTuple):
    """A move that gave anything away. Only the costliest are written out as a `Mistake`."""

    cost: float
    roll: int
    pawn: int
    kind: str


def _dice(record: Record, seat: int) -> str:
    faces = "".join(str(die) for roller, die, _ in record.rolls if roller == seat)
    return f"{record.seed} {seat} {faces}"


def _has_won(record: Record, end: list[int], seat: int) -> bool | None:
    if seat in Cast.of(record).stand_ins:
        return False
    if record.resigned is None:
        winners = members(core.winners(end))
        return seat in winners if winners else None
    still_in = core.opponents(end, record.resigned)
    if seat not in members(still_in):
        return False
    is_the_last_side = still_in == core.side(end, seat)
    return True if is_the_last_side else None


def _played_it_out(analysis: Analysis, seat: int) -> bool:
    """To the end, or until the game was as good as decided."""
    stand_in = Cast.of(analysis.record).stand_ins.get(seat)
    if not stand_in and analysis.record.resigned is None:
        return bool(core.winners(analysis.states[-1]))
    stopped_at = stand_in.roll if stand_in else len(analysis.states) - 1
    chance = analysis.chance_at(stopped_at, seat)
    return not DECIDED < chance < 1 - DECIDED


def _lapses(analysis: Analysis, moves: list[tuple[int, int]], judged: Judged) -> list[_Lapse]:
    costs = judged.costs.tolist()
    best_pawns = judged.best.tolist()
    return [
        _Lapse(cost, roll, pawn, analysis.kind(roll, pawn, best))
        for (roll, pawn), cost, best in zip(moves, costs, best_pawns, strict=True)
        if cost >= SLIGHT
    ]


def _lapses_taken_back(analysis: Analysis, seat: int) -> list[_Lapse]:
    moves = [
        (roll, pawn)
        for roll, pawn in analysis.record.taken_back
        if analysis.states[roll][core.TURN] == seat
    ]
    return _lapses(analysis, moves, analysis.judged(moves))


def _lost_by_kind(lapses: list[_Lapse]) -> dict[str, float]:
    lost: dict[str, float] = {}
    for lapse in lapses:
        lost[lapse.kind] = lost.get(lapse.kind, 0) + lapse.cost
    return lost


def _costliest(analysis: Analysis, lapses: list[_Lapse]) -> list[Mistake]:
    """The costliest first. Among equals the position's text decides, so all of those get one."""
    kept_costs = sorted((lapse.cost for lapse in lapses), reverse=True)[:KEPT_MISTAKES]
    mistakes = [
        Mistake(cost, str(from_state(analysis.states[roll])), analysis.dice[roll], pawn, kind)
        for cost, roll, pawn, kind in lapses
        if cost >= COSTLY and cost in kept_costs
    ]
    return sorted(mistakes, reverse=True)[:KEPT_MISTAKES]


def _sitting(analysis: Analysis, seat: int, game: str, begun: datetime) -> Sitting:
    record = analysis.record
    cast = Cast.of(record)
    end = analysis.states[-1]
    moves = [(roll, pawn) for roll, pawn in analysis.choices([seat]) if roll >= record.copied_rolls]
    judged = analysis.judged(moves)
    lapses = _lapses(analysis, moves, judged)
    side_size = 2 if record.rules.teams else 1
    helped = seat in helped_people(record)
    slips = analysis.slips(judged)
    may_show_skill = not helped and slips.choices > 0 and is_measured(record.rules)
    return Sitting(
        game=game,
        date=begun.isoformat(timespec="seconds"),
        name=cast.known_as(seat),
        rules=str(record.rules),
        players=len(cast.players),
        opponents=[cast.players[other] for other in members(core.opponents(end, seat))],
        fair_share=side_size / len(cast.players),
        is_over=record.resigned is not None or bool(core.winners(end)),
        won=_has_won(record, end, seat),
        helped=helped,
        given_away=float(judged.costs.sum()),
        blindly=float(judged.blind_costs.sum()),
        lost_by_kind=_lost_by_kind(lapses),
        slips=slips,
        shows_skill=may_show_skill and _played_it_out(analysis, seat),
        dice=_dice(record, seat),
        bots_dice=[_dice(record, bot) for bot in cast.players if bot not in cast.people],
        mistakes=_costliest(analysis, lapses + _lapses_taken_back(analysis, seat)),
    )


def sittings_of(record: Record, game: str, begun: datetime) -> list[Sitting]:
    analysis = Analysis(record)
    return [_sitting(analysis, seat, game, begun) for seat in Cast.of(record).people]
