"""Sitting the exam: fixed choices, for agents too costly to play many games.

Each question is asked once. Whatever one call answers is stored before the next call.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ludo_agents.measures.exam_store import Answer, ExamStore, Sitting
from ludo_agents.measures.marking import COLUMNS, mistakes_in, rows_for_a_sheet, score
from ludo_agents.measures.papers import EDITION, paper_for, shipped_paper
from ludo_agents.measures.sheets import Sheet
from ludo_agents.players.agent import blamed
from ludo_agents.reports import choices
from ludo_agents.reports.result import Result
from ludo_agents.tournament.driver import SLOW_PIECE_GAMES, Driver
from ludo_agents.tournament.entrants import FILES_CHANGED, Entrant
from ludo_agents.tournament.interview import Answers, Interview, questions_from
from ludo_agents.tournament.schedule import Piece, PieceSizes
from ludo_agents.tournament.watchers import RollRecorder, read_rolls
from ludo_env.arrays.states import States
from ludo_env.bots.match import NANOSECONDS, Played, Starts
from ludo_env.errors import FaultError, LudoError
from ludo_env.support.files import PathLike

# In one call of `respond`. An interruption loses no more than one call.
PROMPTS_AT_ONCE = PieceSizes(first_games=8, most_games=32)
FIXED_QUESTIONS = 8  # by which a store knows an agent. They are not the exam's.


def sit(
    driver: Driver, agent: Any, store: PathLike | None, csv: PathLike | None, has_seed: bool
) -> Result:
    """Ask an agent the first questions of the exam, as many as the driver has games."""
    preset, players = paper_for(driver.rules, driver.seats)
    whole_paper, details = shipped_paper(preset, players)
    if driver.games > len(whole_paper.states):
        raise LudoError(f"the exam has {len(whole_paper.states):,} decisions, not {driver.games:,}")
    paper = whole_paper.part(slice(driver.games))
    exam_store = None if store is None else driver.enter_context(ExamStore(store, writes=True))
    sheet = None if csv is None else Sheet(Path(csv), COLUMNS, driver, "exam", "answers")
    examinee = driver.enter(agent)
    forfeits = driver.options.forfeits
    answers: list[Answer] = []

    def accept(more: list[Answer]) -> None:
        questions = paper.part(slice(len(answers), len(answers) + len(more)))
        if not driver.options.counts_faults:
            _raise_the_first_fault(more, questions.states, examinee.name)
        if sheet:
            found = mistakes_in(more, questions, forfeits)
            sheet.add(rows_for_a_sheet(more, found, first_number=len(answers) + 1))
        answers.extend(more)

    sitting = 0  # its number in the store
    if exam_store:
        sitting = _admit(driver, examinee, exam_store, f"{EDITION} {preset} {players}", has_seed)
        if stored := exam_store.answers(sitting)[: driver.games]:
            accept(stored)
    if sheet:
        sheet.require_nothing_else()
    for more in _ask(driver, examinee, paper.states, done=len(answers)):
        if exam_store:
            exam_store.save(sitting, len(answers), more)
        accept(more)

    result = {
        "name": examinee.name,
        "player": examinee.player,
        "exam": details["edition"],
        **{key: value for key, value in driver.about(driver.games).items() if key != "games"},
        "withdrawn": examinee.withdrawn,
        **score(answers, paper, forfeits, details["dial"][f"{preset}.{players}"]),
        "judge_player": details["agent"],
    }
    return Result(result, choices.exam)


def _raise_the_first_fault(answers: list[Answer], states: States, name: str) -> None:
    for row, answer in enumerate(answers):
        if answer.fault:
            fault = blamed(FaultError(str(answer.message), answer.fault), name, states[row])
            advice = "To score that as a fault and go on, set on_fault or --on-fault to random"
            raise fault.worded(f"{fault}. {advice}")


def _admit(driver: Driver, examinee: Entrant, store: ExamStore, paper: str, has_seed: bool) -> int:
    """The number of the agent's sitting in the store. One that goes on must be the same agent."""
    if examinee.withdrawn:
        raise LudoError(f"{examinee.name} cannot sit the exam: {examinee.withdrawn}")
    is_shipped = examinee.agent.shipped_as is not None  # then its name says who it is
    questions = questions_from(driver.starts, driver.seats, FIXED_QUESTIONS)
    interview = Interview(questions, counts_faults=True, is_for_a_store=True)
    sitting = store.sitting(examinee.name, paper)
    if not sitting:
        known = Answers([], repeats=False)
        if not is_shipped:
            known = interview.first(examinee.agent, examinee.messages)
        move_seconds = driver.options.move_seconds
        return store.begin(examinee.name, paper, driver.seed, move_seconds, examinee.digest, known)

    if not has_seed:
        driver.seed = sitting.seed
    _require_terms(driver, sitting, store.path)
    if examinee.digest != sitting.digest:
        raise _has_changed(examinee, store.path, FILES_CHANGED)
    if not is_shipped:
        found = interview.again(examinee.agent, examinee.messages, sitting.fixed_answers)
        if isinstance(found, str):
            raise _has_changed(examinee, store.path, found)
    return sitting.number


def _require_terms(driver: Driver, sitting: Sitting, path: Path) -> None:
    for key, stored, given in (
        ("seed", sitting.seed, driver.seed),
        ("move_seconds", sitting.move_seconds, driver.options.move_seconds),
    ):
        if stored != given:
            raise LudoError(
                f"the answers in {path} have {key} = {stored}, and not {given}: "
                "give that, or choose another store"
            )


def _has_changed(examinee: Entrant, path: Path, how: str) -> LudoError:
    return LudoError(
        f'"{examinee.name}" is not the agent whose answers {path} holds under that name: {how}. '
        "Choose another store, or give the object another `name`"
    )


def _piece_sizes(driver: Driver, examinee: Entrant) -> PieceSizes:
    """A user's agent gets one question at a time, so that a fault belongs to one question."""
    if examinee.agent.is_ours:
        return driver.piece_sizes([0], for_ours=SLOW_PIECE_GAMES)
    if examinee.agent.is_chat and not driver.options.move_seconds:
        return PROMPTS_AT_ONCE  # where its `respond` fails, the exam stops
    return PieceSizes(1, 1)


def _pieces(states: States, sizes: PieceSizes, done: int) -> Iterator[Piece]:
    """Each question is a game of one roll, in which the agent has only the mover's seat."""
    for numbers in sizes.cut(len(states), done=done):
        asked = states[numbers.start : numbers.stop]
        lineups = np.where(asked.turn[:, None] == np.arange(4), 0, -1).astype(np.int64)
        starts = Starts.of(asked, faces=asked.die[None].copy(), max_rolls=1)
        yield Piece((0,), numbers, np.array(numbers, np.int64), lineups, starts=starts)


def _ask(driver: Driver, examinee: Entrant, states: States, done: int) -> Iterator[list[Answer]]:
    """The answers after the first `done`, a piece at a time."""
    # A reply that names no move has been paid for too. So it is noted, even if it ends the exam.
    notes_faults = driver.options.counts_faults or examinee.agent.is_chat
    job = driver.job({"rolls": RollRecorder}, "exam")
    job = job._replace(on_fault="random" if notes_faults else "raise")
    pieces = _pieces(states, _piece_sizes(driver, examinee), done)
    for piece, played in driver.run(job, pieces, len(states) - done, " decisions"):
        yield [_answer(played, game) for game in range(len(piece.dice))]


def _answer(played: Played, game: int) -> Answer:
    reply = played.found["replies"].get(game)
    seconds = float(played.tally[game, :, NANOSECONDS].sum() / 1e9)
    if fault := played.faults.get((game, int(played.firsts[game]))):
        return Answer(None, reply, fault["kind"], fault["message"], seconds)
    ((_, _, pawn),) = read_rolls(played.found["rolls"][game]).played
    return Answer(pawn, reply, None, None, seconds)
