"""A saved game in a few words, and which one a person most likely means."""

from pathlib import Path

from ludo_cli.coach import narration
from ludo_cli.coach.analysis import Analysis
from ludo_cli.session.cast import Cast
from ludo_cli.session.lineup import clockwise
from ludo_cli.session.saves import begun_at, saved_games
from ludo_env import FileError, Record
from ludo_env.engine.position import from_state
from ludo_env.engine.record import passed_states
from ludo_env.engine.rules import rules_name
from ludo_env.support.files import reading

WELL_BEGUN = 10  # choices, which make an unfinished game worth a review


def listing(path: Path, record: Record) -> tuple[str, str, str]:
    """Its players; its rules and date; how it stands."""
    cast = Cast.of(record)
    position = from_state(passed_states(record)[-1])
    first_seat = cast.people[0] if cast.people else 0
    seats = clockwise(first_seat, cast.players)
    players = ", ".join(map(cast.role, seats))
    with reading(path):
        about = f"{rules_name(record.rules)}, {begun_at(path):%Y-%m-%d %H:%M}"
    stage = narration.ending(record, position, cast.role) or f"roll {len(record.rolls) + 1}"
    home = "-".join(str(narration.pawns_home(record.rules, position, seat)) for seat in seats)
    status = f"{stage}, {home} home"
    if record.helped:
        status += ", helped"
    return players, about, status


def last_worth_reviewing() -> Path | None:
    """The latest game that is finished or well begun; failing that, the latest."""
    paths = saved_games("finished", "unfinished")
    for path in paths:
        if path.parent.name == "finished":
            return path
        try:
            record = Record.load(path)
        except FileError:
            continue
        if len(Analysis(record).choices(Cast.of(record).people)) >= WELL_BEGUN:
            return path
    return next(iter(paths), None)
