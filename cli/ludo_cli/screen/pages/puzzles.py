"""Puzzles on the board: pick a move, and see whether it was the best."""

import asyncio
from collections.abc import Mapping

from rich.text import Text

from ludo_cli.coach.puzzles import Drill, Puzzle
from ludo_cli.coach.tutor import Lesson
from ludo_cli.screen.board.scene import Scene
from ludo_cli.screen.pages.board_screen import BOARD, COMMON
from ludo_cli.screen.pages.choosing import PICKING, ChoosingScreen
from ludo_cli.screen.widgets import panels
from ludo_cli.screen.widgets.panels import Key
from ludo_env.drawing import words
from ludo_env.engine.rules import rules_name

GOING_ON = {"enter": Key("next", "answer"), "space": Key("", "answer"), "n": Key("", "answer")}


class PuzzleScreen(ChoosingScreen[None]):
    def __init__(self, drill: Drill) -> None:
        super().__init__()
        self.drill, self.number = drill, 1
        self.puzzle: Puzzle | None = None
        self.lesson: Lesson | None = None  # once it is answered

    def keys(self) -> Mapping[str, Key]:
        asked = {"move": PICKING, "next": GOING_ON}.get(self.asking or "", {})
        return {**asked, **COMMON, **BOARD}

    def on_mount(self) -> None:
        self.run_worker(self._drill())

    async def _drill(self) -> None:
        self.say("Looking for a puzzle...")
        coming = asyncio.ensure_future(asyncio.to_thread(self.drill.next))
        while puzzle := await coming:
            choice = puzzle.choice
            self.puzzle, self.lesson, self.number = puzzle, None, self.drill.asked + 1
            who = words.name(choice.position.turn)
            self.say(f"{who} rolls {choice.die}. Which move is best? From {puzzle.source}.")
            pawn = await self.pick(choice)
            self.drill.answer(puzzle, pawn)
            coming = asyncio.ensure_future(asyncio.to_thread(self.drill.next))
            self.lesson = puzzle.lesson(pawn)
            self.set_alone(False)
            self.say(Text(puzzle.verdict(pawn), "#5fff87" if puzzle.is_right(pawn) else ""))
            await self.ask("next")
            self.say("Looking for a puzzle...")
        self.say(f"That was the last: {self.drill.score}" if self.drill.asked else self.drill.score)
        await self.ask("next")
        self.dismiss()

    def draw(self) -> None:
        super().draw()
        if not self.puzzle:
            return
        choice, drill = self.puzzle.choice, self.drill
        heading = (
            f" Puzzle {self.number} of {drill.count} [{choice.die}]  {rules_name(choice.rules)} "
        )
        self.head(panels.badge(choice.position.turn, heading))
        if self.lesson:
            self.board.show(Scene.teaching(self.lesson))
            self.show_panel(panels.lesson(self.lesson))
        else:
            self.board.show(self.with_offers(Scene.of(choice.rules, choice.position)))
            self.show_panel(panels.moves(choice, choice.pawns, self.cursor))
