"""What an executor runs: a piece, with copies of its entrants that stay loaded for the next."""

import threading
from collections import OrderedDict
from collections.abc import Mapping
from typing import NamedTuple

from ludo_agents.outside.messages import LOG_BYTES, Messages
from ludo_agents.tournament.entrants import Entrant, unpacked
from ludo_agents.tournament.playing import Job, Roster, play_piece
from ludo_agents.tournament.schedule import Piece
from ludo_env.bots.match import Played
from ludo_env.errors import FaultError, LudoError
from ludo_env.support import jit
from ludo_host.blame import users_traceback

IDLE_SECONDS = 3.0  # after which a worker, which is told of no end, stops its entrants' processes
TOURNAMENTS = 4  # the latest, whose entrants stay loaded


class Delivery(NamedTuple):
    outcome: Played | LudoError
    messages: dict[int, str]  # what each entrant said meanwhile, by its number


class _Collected(Messages):
    """Messages that wait to travel back with a piece."""

    def __init__(self) -> None:
        super().__init__(LOG_BYTES)
        self._texts: list[str] = []

    def write(self, text: str) -> None:
        self._texts.append(text)

    def take(self) -> str:
        text = "".join(self._texts)
        self._texts.clear()
        return text


class _IdleRosters:
    """A worker's rosters between two pieces. It has one for each of its threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: OrderedDict[str, list[tuple[Roster, threading.Timer]]] = OrderedDict()

    def take(self, tournament: str) -> Roster | None:
        with self._lock:
            if not self._idle.get(tournament):
                return None
            roster, timer = self._idle[tournament].pop()
        timer.cancel()
        timer.join()  # it may be closing the roster just now
        return roster

    def put(self, tournament: str, roster: Roster) -> None:
        timer = threading.Timer(IDLE_SECONDS, roster.close)
        timer.daemon = True
        timer.start()
        with self._lock:
            self._idle.setdefault(tournament, []).append((roster, timer))
            self._idle.move_to_end(tournament)
            if len(self._idle) > TOURNAMENTS:
                self._idle.popitem(last=False)


_idle_rosters = _IdleRosters()


def play_remotely(tournament: str, job: Job, packed: Mapping[int, bytes], piece: Piece) -> Delivery:
    """`tournament` is a name that no other has. `packed` has the entrants that the piece needs."""
    roster = _idle_rosters.take(tournament) or Roster()
    try:
        outcome = _outcome(job, roster, packed, piece)
        messages = {
            number: entrant.messages.take()
            for number, entrant in roster.entrants.items()
            if isinstance(entrant.messages, _Collected)
        }
        return Delivery(outcome, messages)
    finally:
        _idle_rosters.put(tournament, roster)


def _outcome(
    job: Job, roster: Roster, packed: Mapping[int, bytes], piece: Piece
) -> Played | LudoError:
    jit.compiles(jit.LARGE_BATCH)  # more pieces will follow, however small this one is
    try:
        for number in packed.keys() - roster.entrants.keys():
            roster.entrants[number] = _arrived(packed[number], job)
        return play_piece(job, roster, piece)
    except LudoError as error:
        if error.__cause__:  # which a pickle drops
            error.add_note(users_traceback(error.__cause__))
        if isinstance(error, FaultError):
            error.answered = None  # they may be anything, and may not pickle
        return error


def _arrived(packed: bytes, job: Job) -> Entrant:
    """A machine that lacks something must not pass that off as the entrant's faults."""
    entrant = unpacked(packed, _Collected())
    is_in_doubt = not (entrant.agent.is_ours or entrant.withdrawn)
    if job.interview and entrant.answers and is_in_doubt:
        try:
            entrant.require_same_answers(job.interview)
        except LudoError as error:
            entrant.close()
            advice = "A worker needs the same files, programs and packages as this machine"
            raise LudoError(f"on a worker, {error}. {advice}") from None
    return entrant


def dismiss(tournament: str) -> None:
    """End the processes that an executor's threads have started in this process."""
    while roster := _idle_rosters.take(tournament):
        roster.close()
