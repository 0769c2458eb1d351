"""Positions to practise on: a person's own mistakes, and some from Hard's games, mixed by kind."""

import json
import random
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from ludo_cli.coach.hints import Choice
from ludo_cli.coach.kinds import kind_of
from ludo_cli.coach.progress import costliest_kind
from ludo_cli.coach.sitting import Sitting, sittings_of
from ludo_cli.coach.summaries import LATEST, named, sittings
from ludo_cli.coach.tutor import COSTLY, SLIGHT, Lesson
from ludo_cli.session import remembered
from ludo_env import Game, LudoError, Position, Record, Rules
from ludo_env.drawing import words
from ludo_env.engine.dice import MAX_SEED
from ludo_env.support.checks import brief, harmless, integer
from ludo_env.support.files import write_atomically
from ludo_env.support.folders import data_folder
from ludo_env.support.formats import Format

FORMAT = Format("puzzles")
STREAKS = "right in a row"
COUNT = 10  # puzzles in one drill
LEARNT = 2  # right answers in a row, after which a mistake is not asked again
CLEAR = 2 * COSTLY  # the lead of the best move, in a position from Hard's games
FROM_A_GAME = 2  # puzzles at most, from each of those games
TAKEN = 0.5  # the share of clear positions that are taken, so that not all come from the opening
# The most that a kind may have of a drill so far: the person's weakest, and any other.
WEAK_SHARE = 0.5
USUAL_SHARE = 0.25
PATIENCE = 6  # how many of Hard's puzzles may be looked through for one of a fitting kind
MOST_GAMES = 200  # without a puzzle, before the search gives up


class Puzzle(NamedTuple):
    choice: Choice
    kind: str
    played: int | None = None  # what the person moved, where it is their own
    date: str = ""
    name: str = ""  # the person's

    @property
    def key(self) -> str:
        return f"{self.choice.rules}; {self.choice.position}; {self.choice.die}"

    @property
    def source(self) -> str:
        whose = f"{harmless(self.name)}'s" if self.name else "your"
        return f"{whose} game of {self.date[:10]}" if self.date else "one of Hard's games"

    def is_right(self, pawn: int) -> bool:
        return self.choice.cost(pawn) < SLIGHT

    def lesson(self, answer: int) -> Lesson:
        """A wrong answer beside the best move; a right one beside the old mistake or runner-up."""
        if not self.is_right(answer):
            return Lesson.against(self.choice, answer)
        others = (pawn for pawn in (self.played, *self.choice.ranked) if pawn is not None)
        worse = next(pawn for pawn in others if not self.is_right(pawn))
        return Lesson(self.choice, worse, answer)

    def verdict(self, answer: int) -> str:
        if not self.is_right(answer):
            return f"That gives away {words.points(self.choice.cost(answer))}."
        lesson = self.lesson(answer)
        gain = f"{words.points(lesson.cost)} better than {self.choice.tag(lesson.worse)}"
        if lesson.worse == self.played:
            gain += ", which you moved then"
        return f"Right! {self.choice.tag(answer)} is {gain}."


def _hards_choices(game: Game) -> Iterator[Choice]:
    """Hard plays a game in every seat. These are its rolls with several different moves."""
    while game.winner is None:
        choice = Choice(game.rules, game.position, game.roll())
        if len(choice.pawns) > 1:
            game.move(choice.best)
            yield choice
        else:
            game.move(choice.pawns[0] if choice.pawns else None)


def from_hards_games(rules: Rules, players: int, seed: int | None) -> Iterator[Puzzle]:
    if rules.pawns == 1:  # there is never a choice
        return
    draws = random.Random(seed)
    barren = 0  # games in a row without a puzzle
    while barren < MOST_GAMES:
        found = 0
        for choice in _hards_choices(Game(rules, players, draws.randrange(MAX_SEED))):
            best, second = choice.ranked[:2]
            if choice.cost(second) >= CLEAR and draws.random() < TAKEN:
                found += 1
                yield Puzzle(choice, kind_of(choice.stories[best], choice.stories[second]))
            if found == FROM_A_GAME:
                break
        barren = 0 if found else barren + 1


def _read_streaks(path: Path) -> dict[str, int]:
    if not path.is_file():
        return {}
    streaks = remembered.read(path, FORMAT, [STREAKS]).get(STREAKS, {})
    if not isinstance(streaks, dict):
        raise LudoError(f"{STREAKS!r} must be an object in braces, not {brief(streaks)}")
    return {key: integer(count, "a count", 0) for key, count in streaks.items()}


class Drill:
    """One round of puzzles. It remembers which mistakes have been learnt."""

    def __init__(
        self,
        rules: Rules,
        players: int,
        count: int = COUNT,
        seed: int | None = None,
        name: str | None = None,
    ) -> None:
        """The rules, the players and the seed are those of Hard's games."""
        self.count = count
        self.name = name
        self.asked = 0
        self.right = 0
        self.weakest: str | None = None  # the kind that costs the person most
        self._kinds: list[str] = []  # of the puzzles so far
        self._mistakes: list[Puzzle] | None = None  # still to be asked; None until they are read
        self._from_hard = from_hards_games(rules, players, seed)
        self._in_reserve: list[Puzzle] = []  # drawn from those, and not yet asked
        self.streaks: dict[str, int] = {}  # right answers in a row, by a puzzle's key
        self.problem: str | None = None  # why the file could not be read; it is then left as it is
        self._path = data_folder() / "puzzles.json"
        try:
            self.streaks = _read_streaks(self._path)
        except (LudoError, OSError) as error:
            self.problem = remembered.unused(self._path, error, "answers")

    @classmethod
    def of_game(cls, record: Record) -> "Drill":
        """The mistakes of one game alone."""
        drill = cls(record.rules, len(record.start.seats))
        drill._mistakes = drill._unlearnt(sittings_of(record, "", datetime.now()))
        drill._from_hard = iter(())
        drill.count = len(drill._mistakes)
        return drill

    def _unlearnt(self, games: list[Sitting]) -> list[Puzzle]:
        """The mistakes to ask. Those never got right come first, and among them the costliest."""
        puzzles: dict[str, Puzzle] = {}
        costs: dict[str, float] = {}
        for sitting in games:
            for mistake in sitting.mistakes:
                position = Position.parse(mistake.position)
                choice = Choice(Rules.parse(sitting.rules), position, mistake.die)
                puzzle = Puzzle(choice, mistake.kind, mistake.pawn, sitting.date, sitting.name)
                key = puzzle.key
                puzzles[key] = puzzle
                costs[key] = mistake.cost
        keys = sorted(puzzles, key=lambda key: (self.streaks.get(key, 0), -costs[key]))
        return [puzzles[key] for key in keys if self.streaks.get(key, 0) < LEARNT]

    def next(self) -> Puzzle | None:
        """None at the end. This may take some seconds."""
        if self._mistakes is None:
            everyones, _problems = sittings(LATEST)
            games = named(everyones, self.name)
            self._mistakes = self._unlearnt(games)
            costliest = costliest_kind(games)
            self.weakest = costliest[0] if costliest else None
        if self.asked == self.count:
            return None
        for _ in range(PATIENCE):
            if any(map(self._fits, self._mistakes + self._in_reserve)):
                break
            if drawn := next(self._from_hard, None):
                self._in_reserve.append(drawn)
        waiting = self._mistakes + self._in_reserve
        if not waiting:
            return None
        puzzle = max(waiting, key=self._appeal)  # the first of equals
        source = self._mistakes if puzzle in self._mistakes else self._in_reserve
        source.remove(puzzle)
        self._kinds.append(puzzle.kind)
        return puzzle

    def _fits(self, puzzle: Puzzle) -> bool:
        """Whether it keeps the drill mixed."""
        share = WEAK_SHARE if puzzle.kind == self.weakest else USUAL_SHARE
        has_room = self._kinds.count(puzzle.kind) < share * (len(self._kinds) + 1)
        repeats_the_last = self._kinds[-1:] == [puzzle.kind]
        return has_room and not repeats_the_last

    def _appeal(self, puzzle: Puzzle) -> tuple[int, ...]:
        """A fitting kind comes first, then a mistake of one's own, and then the weakest kind.

        Where none fits, the kind that was asked least comes first.
        """
        if not self._fits(puzzle):
            return False, -self._kinds.count(puzzle.kind)
        is_a_mistake = puzzle.played is not None
        return True, is_a_mistake, puzzle.kind == self.weakest

    def answer(self, puzzle: Puzzle, pawn: int) -> None:
        right = puzzle.is_right(pawn)
        self.asked += 1
        if right:
            self.right += 1
        if puzzle.played is None or self.problem:
            return
        streak = self.streaks.get(puzzle.key, 0)
        self.streaks[puzzle.key] = streak + 1 if right else 0
        stored = {"version": FORMAT.version, STREAKS: self.streaks}
        with suppress(OSError):
            write_atomically(self._path, json.dumps(stored, indent=2).encode())

    @property
    def score(self) -> str:
        return f"{self.right} of {self.asked} right." if self.asked else "No puzzle was answered."
