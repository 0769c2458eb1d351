"""Puzzles on the board: pick a move, and see whether it was the best."""

from collections.abc import Mapping

from rich.text import Text

from ludo_cli.coach.puzzles import Drill, Puzzle
from ludo_cli.coach.tutor import Lesson
from ludo_cli.screen import background
from ludo_cli.screen.board.scene import BETTER_COLOR, Scene
from ludo_cli.screen.pages.board_screen import BOARD, COMMON
from ludo_cli.screen.pages.choosing import PICKING, ChoosingScreen
from ludo_cli.screen.pages.dialogs import warn
from ludo_cli.screen.widgets import panels
from ludo_cli.screen.widgets.panels import Key
from ludo_env.drawing import words
from ludo_env.engine.rules import rules_name

GOING_ON = {"enter": Key("next", "answer"), "space": Key("", "answer"), "n": Key("", "answer")}


class PuzzleScreen(ChoosingScreen[None]):
    def __init__(self, drill: Drill) -> None:
        super().__init__()
        self.drill = drill
        self.number = 1  # of the puzzle on screen
        self.puzzle: Puzzle | None = None
        self.lesson: Lesson | None = None  # once it is answered
        self.was_wrong = False

    def keys(self) -> Mapping[str, Key]:
        asked = {"move": PICKING, "next": GOING_ON}.get(self.asking or "", {})
        return {**asked, **COMMON, **BOARD}

    def on_mount(self) -> None:
        self.run_worker(self._drill())

    async def _drill(self) -> None:
        if self.drill.problem:
            warn(self.app, self.drill.problem)
        self.say("Looking for a puzzle...")
        coming = background.begin(self.drill.next)
        while puzzle := await coming:
            pawn = await self._pose(puzzle)
            self.drill.answer(puzzle, pawn)
            coming = background.begin(self.drill.next)  # it is found while the person reads
            self._show_verdict(puzzle, pawn)
            await self.ask("next")
            self.say("Looking for a puzzle...")
        self.say(f"That was the last: {self.drill.score}" if self.drill.asked else self.drill.score)
        await self.ask("next")
        self.dismiss()

    async def _pose(self, puzzle: Puzzle) -> int:
        self.puzzle = puzzle
        self.lesson = None
        self.number = self.drill.asked + 1
        choice = puzzle.choice
        who = words.name(choice.position.turn)
        self.say(f"{who} rolls {choice.die}. Which move is best? From {puzzle.source}.")
        return await self.pick(choice)

    def _show_verdict(self, puzzle: Puzzle, pawn: int) -> None:
        self.lesson = puzzle.lesson(pawn)
        self.was_wrong = not puzzle.is_right(pawn)
        self.set_alone(False)
        self.say(Text(puzzle.verdict(pawn), "" if self.was_wrong else BETTER_COLOR))

    def draw(self) -> None:
        super().draw()
        if not self.puzzle:
            return
        choice = self.puzzle.choice
        seat = choice.position.turn
        title = f"Puzzle {self.number} of {self.drill.count} [{choice.die}]"
        self.set_heading(panels.badge(seat, f" {title}  {rules_name(choice.rules)} "))
        self.put("die", panels.die(choice.die))
        self.put("players", Text(f"{words.name(seat)} to move\n{self.drill.right} right so far"))
        if self.lesson:
            self.board.show(Scene.teaching(self.lesson, self.was_wrong))
            self.show_panel(self.lesson_panel(self.lesson, self.was_wrong), is_long=True)
        else:
            self.board.show(self.with_offers(Scene.of(choice.rules, choice.position)))
            self.show_panel(panels.moves(choice, choice.pawns, self.cursor))
