"""Asking a person: for a key, or for a move by number, cursor or click."""

import asyncio
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from textual.message import Message

from ludo_cli.coach.hints import Choice
from ludo_cli.screen.board.scene import Route, Scene
from ludo_cli.screen.board.view import Board
from ludo_cli.screen.pages.board_screen import UNTIL_THE_NEXT_KEY, BoardScreen
from ludo_cli.screen.widgets.panels import Key
from ludo_env.drawing import words

T = TypeVar("T")

HOW_TO_PICK = "Pick a pawn: its number, a click, or the arrows and Enter."
PICKING = {
    **{str(pawn + 1): Key("", "pawn", (pawn,)) for pawn in range(4)},
    **dict.fromkeys(("right", "down", "tab"), Key("", "cursor", (1,))),
    **dict.fromkeys(("left", "up", "shift+tab"), Key("", "cursor", (-1,))),
    "escape": Key("", "cursor", (0,)),
    "enter": Key("", "confirm"),
    "space": Key("", "explain"),
}


@dataclass
class Question:
    kind: str  # "roll", "move", "tutor", "end" or "next"
    asked_at: float = field(default_factory=lambda: Message().time)  # by the clock of keys
    answer: asyncio.Future[Any] = field(default_factory=asyncio.Future)


class ChoosingScreen(BoardScreen[T]):
    def __init__(self) -> None:
        super().__init__()
        self.choice: Choice | None = None  # while a move is asked for
        self.cursor: int | None = None  # the pawn that Enter would play
        self._question: Question | None = None

    @property
    def asking(self) -> str | None:
        return self._question.kind if self._question else None

    async def ask(self, kind: str) -> Any:
        question = Question(kind)
        self._question = question
        self.draw()
        return await question.answer

    def action_answer(self, value: Any = None) -> None:
        """A key or a click that was made before the question decides nothing, but may roll."""
        question = self._question
        if question and (question.kind == "roll" or self.pressed_at >= question.asked_at):
            self.stop_asking()
            question.answer.set_result(value)

    def stop_asking(self) -> None:
        self._question = None
        self.choice = None
        self.cursor = None
        self.end_notice()

    async def pick(self, choice: Choice) -> int:
        self.choice = choice
        pawn: int = await self.ask("move")
        return pawn

    def with_offers(self, scene: Scene) -> Scene:
        choice = self.choice
        if not choice:
            return scene
        offers = tuple(Route.numbered(choice, pawn) for pawn in choice.pawns)
        trails = tuple(offer for offer in offers if offer.pawn == self.cursor) or scene.trails
        return replace(scene, offers=offers, cursor=self.cursor, trails=trails)

    def offered(self) -> list[int]:
        """The pawns on offer, in the order of their lines."""
        return self.choice.pawns if self.choice else []

    def action_pawn(self, pawn: int) -> None:
        choice = self.choice
        assert choice
        if pawn in choice.stories:
            self.action_answer(pawn)
        elif pawn < choice.rules.pawns:
            why = words.why_stuck(choice.rules, choice.position, choice.die, [pawn])
            self.notice(f"{choice.tag(pawn)} cannot move: {why}.")
        else:
            self.notice(f"This game has no pawn {pawn + 1}.")

    def action_cursor(self, step: int) -> None:
        """To the next pawn or the one before. A step of 0 puts the cursor away."""
        pawns = self.offered()
        if step == 0:
            self.cursor = None
        elif self.cursor is None:
            self.cursor = pawns[0] if step > 0 else pawns[-1]
        else:
            self.cursor = pawns[(pawns.index(self.cursor) + step) % len(pawns)]
        self.draw()
        if self.choice and self.cursor is not None:
            way = self.choice.describe(self.cursor, fully=False)
            self.notice(f"Enter plays {self.choice.tag(self.cursor)}: {way}.", UNTIL_THE_NEXT_KEY)
        else:
            self.end_notice()

    def action_confirm(self) -> None:
        if self.cursor is None:
            self.action_cursor(1)
        else:
            self.action_pawn(self.cursor)

    def action_explain(self) -> None:
        self.notice(HOW_TO_PICK)

    def on_board_clicked(self, click: Board.Clicked) -> None:
        if not self.choice:
            return
        self.pressed_at = click.when
        if len(click.pawns) == 1:
            self.action_pawn(click.pawns[0])
        elif click.pawns:
            names = words.listed(map(self.choice.tag, click.pawns), "or")
            self.notice(f"That square could mean {names}. Which one?", UNTIL_THE_NEXT_KEY)
        else:
            self.action_explain()
