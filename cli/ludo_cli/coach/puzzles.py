"""Positions to practise on: a person's own mistakes first, and then some from Hard's games."""

import json
import random
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ludo_cli.coach.hints import Choice
from ludo_cli.coach.summaries import named, sittings
from ludo_cli.coach.tutor import COSTLY, SLIGHT, Lesson
from ludo_env import Game, LudoError, Position, Rules
from ludo_env.drawing import words
from ludo_env.engine.dice import MAX_SEED
from ludo_env.support.checks import integer
from ludo_env.support.files import read_text, write_atomically
from ludo_env.support.folders import data_folder
from ludo_env.support.formats import Format

FORMAT = Format("puzzles")
COUNT = 10  # in one sitting
LEARNT = 2  # right answers in a row, after which a mistake is not asked again
CLEAR = 2 * COSTLY  # the lead of the best move, in a position from Hard's games
NEW_GAMES = 20  # how many saved games may be judged before the first puzzle
FROM_A_GAME = 2
MOST_GAMES = 200  # without a puzzle, before the search gives up


class Puzzle(NamedTuple):
    choice: Choice
    played: int | None = None  # what the person moved, where it is their own
    date: str = ""

    @property
    def key(self) -> str:
        return f"{self.choice.rules}; {self.choice.position}; {self.choice.die}"

    @property
    def source(self) -> str:
        return f"your game of {self.date[:10]}" if self.date else "one of Hard's games"

    def is_right(self, pawn: int) -> bool:
        return self.choice.cost(pawn) < SLIGHT

    def lesson(self, answer: int) -> Lesson:
        """The best move beside a worse one: the answer, the old mistake, or the runner-up."""
        others = (answer, self.played, *self.choice.ranked)
        worse = next(pawn for pawn in others if pawn is not None and not self.is_right(pawn))
        return Lesson(self.choice, worse)

    def verdict(self, answer: int) -> str:
        if self.is_right(answer):
            return f"Right! It gains {words.points(self.lesson(answer).cost)}."
        return f"That gives away {words.points(self.choice.cost(answer))}."


def from_hards_games(rules: Rules, players: int, seed: int | None) -> Iterator[Puzzle]:
    chance, barren = random.Random(seed), 0 if rules.pawns > 1 else MOST_GAMES
    while barren < MOST_GAMES:
        game, found = Game(rules, players, chance.randrange(MAX_SEED)), 0
        while game.winner is None and found < FROM_A_GAME:
            choice = Choice(rules, game.position, game.roll())
            if len(choice.pawns) < 2:
                game.move(next(iter(choice.pawns), None))
                continue
            game.move(choice.best)
            # Some are passed over, so that not all come from the opening.
            if choice.cost(choice.ranked[1]) >= CLEAR and chance.random() < 0.5:
                found += 1
                yield Puzzle(choice)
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
        self.others, self.count, self.name = from_hards_games(rules, players, seed), count, name
        self.asked = self.right = 0
        self.streaks: dict[str, int] = {}
        self.problem: str | None = None  # why the file could not be read; it is then left as it is
        self._path, self._own = data_folder() / "puzzles.json", deque[Puzzle]()
        try:
            if self._path.is_file():
                stored = json.loads(read_text(self._path))
                streaks = FORMAT.upgraded(stored, stored["version"], "it")["right in a row"]
                self.streaks = {key: integer(streaks[key], "a count", 0) for key in streaks}
        except (KeyError, OSError, RecursionError, TypeError, ValueError) as error:
            why = error if isinstance(error, LudoError) else "it is damaged"
            self.problem = f"{self._path} is not used: {why}. Delete it to have answers remembered."

    def _mistakes(self) -> list[Puzzle]:
        """Those never got right come first, and among them the costliest."""
        found: dict[str, tuple[float, Puzzle]] = {}
        for sitting in named(sittings(NEW_GAMES)[0], self.name):
            for cost, position, die, pawn in sitting.mistakes:
                choice = Choice(Rules.parse(sitting.rules), Position.parse(position), die)
                puzzle = Puzzle(choice, pawn, sitting.date)
                found[puzzle.key] = cost, puzzle
        keys = sorted(found, key=lambda key: (self.streaks.get(key, 0), -found[key][0]))
        return [found[key][1] for key in keys if self.streaks.get(key, 0) < LEARNT]

    def next(self) -> Puzzle | None:
        """None at the end. This may take some seconds."""
        if not self.asked:
            self._own = deque(self._mistakes())
        if self.asked == self.count:
            return None
        return self._own.popleft() if self._own else next(self.others, None)

    def answer(self, puzzle: Puzzle, pawn: int) -> None:
        right = puzzle.is_right(pawn)
        self.asked, self.right = self.asked + 1, self.right + right
        if puzzle.played is None or self.problem:
            return
        self.streaks[puzzle.key] = (self.streaks.get(puzzle.key, 0) + 1) * right
        stored = {"version": FORMAT.version, "right in a row": self.streaks}
        with suppress(OSError):
            write_atomically(self._path, json.dumps(stored, indent=2).encode())

    @property
    def score(self) -> str:
        return f"{self.right} of {self.asked} right." if self.asked else "No puzzle was answered."
