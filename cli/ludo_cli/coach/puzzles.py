"""Positions to practise on: a person's own mistakes, and some from Hard's games, mixed by kind."""

import itertools
import json
import random
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from ludo_cli.coach.hints import Choice
from ludo_cli.coach.kinds import kind_of
from ludo_cli.coach.progress import costliest_kind
from ludo_cli.coach.summaries import LATEST, Sitting, named, sittings, sittings_of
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
COUNT = 10  # in one sitting
LEARNT = 2  # right answers in a row, after which a mistake is not asked again
CLEAR = 2 * COSTLY  # the lead of the best move, in a position from Hard's games
FROM_A_GAME = 2
# The most that a kind may have of a sitting so far: the person's weakest, and any other.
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
        return Lesson(self.choice, next(own for own in others if not self.is_right(own)), answer)

    def verdict(self, answer: int) -> str:
        if self.is_right(answer):
            lesson, tag = self.lesson(answer), self.choice.tag
            which = ", which you moved then" * (lesson.worse == self.played)
            gain = f"{words.points(lesson.cost)} better than {tag(lesson.worse)}{which}"
            return f"Right! {tag(answer)} is {gain}."
        return f"That gives away {words.points(self.choice.cost(answer))}."


def from_hards_games(rules: Rules, players: int, seed: int | None) -> Iterator[Puzzle]:
    if rules.pawns == 1:  # there is never a choice
        return
    draws = random.Random(seed)
    barren = 0
    while barren < MOST_GAMES:
        game = Game(rules, players, draws.randrange(MAX_SEED))
        found = 0
        while game.winner is None and found < FROM_A_GAME:
            choice = Choice(rules, game.position, game.roll())
            if len(choice.pawns) < 2:
                game.move(next(iter(choice.pawns), None))
                continue
            game.move(choice.best)
            # Some are passed over, so that not all come from the opening.
            if choice.cost(choice.ranked[1]) >= CLEAR and draws.random() < 0.5:
                found += 1
                yield Puzzle(choice, kind_of(*(choice.stories[pawn] for pawn in choice.ranked[:2])))
        barren = 0 if found else barren + 1


class Drill:
    """One sitting of puzzles. It remembers which mistakes have been learnt."""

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
        self._hards = from_hards_games(rules, players, seed)
        self._passed_over: list[Puzzle] = []  # of those
        self.streaks: dict[str, int] = {}
        self.problem: str | None = None  # why the file could not be read; it is then left as it is
        self._path = data_folder() / "puzzles.json"
        self._own: list[Puzzle] | None = None
        try:
            stored = remembered.read(self._path, FORMAT, [STREAKS]) if self._path.is_file() else {}
            if not isinstance(streaks := stored.get(STREAKS, {}), dict):
                raise LudoError(f"{STREAKS!r} must be an object in braces, not {brief(streaks)}")
            self.streaks = {key: integer(streaks[key], "a count", 0) for key in streaks}
        except (LudoError, OSError) as error:
            self.problem = remembered.unused(self._path, error, "answers")

    @classmethod
    def of_game(cls, record: Record) -> "Drill":
        """The mistakes of one game alone."""
        drill = cls(record.rules, len(record.start.seats))
        drill._own = drill._mistakes(sittings_of(record, "", datetime.now()))
        drill._hards = iter(())
        drill.count = len(drill._own)
        return drill

    def _mistakes(self, games: list[Sitting]) -> list[Puzzle]:
        """Those never got right come first, and among them the costliest."""
        found: dict[str, tuple[float, Puzzle]] = {}
        for sitting in games:
            for cost, position, die, pawn, kind in sitting.mistakes:
                choice = Choice(Rules.parse(sitting.rules), Position.parse(position), die)
                puzzle = Puzzle(choice, kind, pawn, sitting.date, sitting.name)
                found[puzzle.key] = cost, puzzle
        keys = sorted(found, key=lambda key: (self.streaks.get(key, 0), -found[key][0]))
        return [found[key][1] for key in keys if self.streaks.get(key, 0) < LEARNT]

    def next(self) -> Puzzle | None:
        """None at the end. This may take some seconds."""
        if self._own is None:
            games = named(sittings(LATEST)[0], self.name)
            self._own = self._mistakes(games)
            self.weakest, _ = costliest_kind(games) or (None, 0)
        if self.asked == self.count:
            return None
        for _ in range(PATIENCE):
            if any(map(self._fits, [*self._own, *self._passed_over])):
                break
            self._passed_over += itertools.islice(self._hards, 1)
        waiting = [*self._own, *self._passed_over]
        if not waiting:
            return None
        puzzle = max(waiting, key=self._appeal)  # the first of equals
        (self._own if puzzle in self._own else self._passed_over).remove(puzzle)
        self._kinds.append(puzzle.kind)
        return puzzle

    def _fits(self, puzzle: Puzzle) -> bool:
        """Whether it keeps the sitting mixed."""
        share = WEAK_SHARE if puzzle.kind == self.weakest else USUAL_SHARE
        has_room = self._kinds.count(puzzle.kind) < share * (len(self._kinds) + 1)
        return has_room and puzzle.kind not in self._kinds[-1:]

    def _appeal(self, puzzle: Puzzle) -> tuple[int, ...]:
        """A fitting kind comes first, then a mistake of one's own, and then the weakest kind."""
        if not self._fits(puzzle):
            return False, -self._kinds.count(puzzle.kind)
        is_own = puzzle.played is not None
        return True, is_own, puzzle.kind == self.weakest

    def answer(self, puzzle: Puzzle, pawn: int) -> None:
        right = puzzle.is_right(pawn)
        self.asked += 1
        self.right += right
        if puzzle.played is None or self.problem:
            return
        self.streaks[puzzle.key] = self.streaks.get(puzzle.key, 0) + 1 if right else 0
        stored = {"version": FORMAT.version, STREAKS: self.streaks}
        with suppress(OSError):
            write_atomically(self._path, json.dumps(stored, indent=2).encode())

    @property
    def score(self) -> str:
        return f"{self.right} of {self.asked} right." if self.asked else "No puzzle was answered."
