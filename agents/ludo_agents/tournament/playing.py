"""Playing one piece of a tournament, in whichever thread, process or machine it lands."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ludo_agents.catalog import as_judge
from ludo_agents.outside.adapters import process_of
from ludo_agents.players.judge import Judge
from ludo_agents.tournament.entrants import Entrant
from ludo_agents.tournament.interview import QUESTIONS, Interview
from ludo_agents.tournament.referee import FaultBook, Referee
from ludo_agents.tournament.schedule import Piece
from ludo_agents.tournament.watchers import WatcherMaker
from ludo_env.bots.bot import Bot, announce
from ludo_env.bots.match import DECISIONS, Match, Played, Starts
from ludo_env.engine.dice import seed_key

JUDGE = -1  # among the entrants' numbers
MAX_PROCESSES = 32  # that one roster keeps running
LONG_PIECE = 20 * QUESTIONS  # decisions, beside which the fixed questions cost little


class Job(NamedTuple):
    """What all pieces of a tournament share."""

    starts: Starts  # unless a piece has its own
    dice_key: int
    seed: int
    on_fault: str
    watchers: Mapping[str, WatcherMaker]
    interview: Interview | None  # if the entrants have had one


class Roster:
    """The entrants that one process has loaded, with any judge, by their numbers."""

    def __init__(self) -> None:
        self.entrants: dict[int, Entrant] = {}
        self._running: list[Entrant] = []  # those with a process; the latest to play come last

    def make_room_for(self, entrant: Entrant) -> None:
        """Of many processes, the one that has been idle longest is ended."""
        if process_of(entrant.agent) and not entrant.owners_supervision:
            self._running = [other for other in self._running if other is not entrant]
            self._running.append(entrant)
            if len(self._running) > MAX_PROCESSES:
                self._running.pop(0).close()

    def close(self) -> None:
        self._running = []
        for entrant in reversed(self.entrants.values()):
            entrant.close()


def play_piece(job: Job, roster: Roster, piece: Piece) -> Played:
    # Each piece seeds anew, so that it does not matter which others its agents have played.
    since = f" from {piece.dice[0]}" if piece.dice[0] else ""
    faults = FaultBook(len(piece.dice))
    bots: dict[int, Bot] = {}  # by number
    for place, number in enumerate(dict.fromkeys(piece.entrants)):
        entrant = roster.entrants[number]
        roster.make_room_for(entrant)
        bots[number] = entrant.agent
        if not entrant.agent.is_ours:
            if job.on_fault != "raise":
                bots[number] = Referee(entrant.agent, entrant.messages, faults)
            bots[number].seed(seed_key(job.seed, f"entrant {place}{since}"))
    judge = _judge_for(piece, roster, seed_key(job.seed, f"judge{since}"))

    played = Match(
        bots=[bots[number] for number in piece.entrants],
        starts=piece.starts or job.starts,
        key=job.dice_key,
        dice=piece.dice,
        lineups=piece.lineups,
        watchers={name: make(piece, judge) for name, make in job.watchers.items()},
        judge=judge,
        forfeited=faults.has_fault if job.on_fault == "forfeit" else None,
    ).play()
    faults.add_to(played)

    if job.interview and job.interview.is_for_a_store:
        for number in bots:
            decisions = played.tally[piece.seated == number, DECISIONS].sum()
            _ask_again_if_due(roster.entrants[number], job.interview, decisions)
    return played


def _judge_for(piece: Piece, roster: Roster, seed: int) -> Judge | None:
    """It is told of every game, with all the seats."""
    if JUDGE not in roster.entrants:
        return None
    judge = as_judge(roster.entrants[JUDGE].agent, seed)
    games = np.arange(len(piece.dice), dtype=np.int64)
    announce([(0, judge.agent)], games, piece.lineups.clip(max=0))
    return judge


def _ask_again_if_due(entrant: Entrant, interview: Interview, decisions: int) -> None:
    """Before its games are stored. A process that has started anew may have read other code."""
    if entrant.agent.is_ours or entrant.withdrawn:
        return
    if entrant.launches != entrant.launches_when_asked or decisions >= LONG_PIECE:
        entrant.require_same_answers(interview)
