"""The course of a game on screen: who is asked what, and how a roll is acted out."""

import asyncio
import random
from typing import Protocol

from textual.message import Message

from ludo_cli.coach import words
from ludo_cli.screen.canvas import Scene
from ludo_cli.session.preferences import SPEEDS, Preferences
from ludo_cli.session.session import Session
from ludo_env import Position
from ludo_env.engine.moves import story
from ludo_env.engine.rules import checked_state

# Seconds, at normal speed.
TUMBLE, STEP, GLANCE, READ = 0.06, 0.11, 0.4, 1.0


class Stage(Protocol):
    def show(self, scene: Scene) -> None: ...
    def show_die(self, face: int | None) -> None: ...
    def say(self, message: str) -> None: ...
    def record(self, seat: int | None, line: str) -> None: ...
    def sound(self, name: str) -> None: ...


class Flow:
    def __init__(self, session: Session, preferences: Preferences, stage: Stage) -> None:
        self.session, self.preferences, self.stage = session, preferences, stage
        self.game = session.game
        self.asking: str | None = None  # "roll" or "move", while a human is asked
        self.running = asyncio.Event()  # clear during a pause
        self.running.set()
        self._asked_at = 0.0
        self._answer: asyncio.Future[int | None] | None = None

    def answer(self, question: str, when: float, pawn: int | None = None) -> None:
        """Take a key or a click, unless it was made before the question was asked."""
        if question != self.asking or when < self._asked_at or not self._answer:
            return
        if question == "roll" or pawn in self.game.legal_moves:
            self.asking = None
            self._answer.set_result(pawn)
        elif pawn is not None and pawn < self.game.rules.pawns:
            why = words.why_stuck(self.game.rules, self.game.position, self.game.die or 0, [pawn])
            self.stage.say(f"Pawn {pawn + 1} cannot move: {why}.")

    async def play(self) -> None:
        self._show()
        for line in words.roll_off(self.game.events, self.game.start.turn):
            self.stage.record(None, line)
            if not self.game.turns and self.game.die is None:
                self.stage.say(line)
                await self._pause(1.4 * READ)
        for seat, line in words.history(self.game):
            self.stage.record(seat, line)
        while self.game.winner is None:
            await self.running.wait()
            die = self.game.die or await self._roll()
            self.stage.show_die(die)
            await self._move(die, await self._choose(die))
        self._show()
        await self._pause(READ)

    def _show(self, landings: dict[int, int] | None = None) -> None:
        position = self.game.position
        turn = position.turn if position.winner is None else None
        self.stage.show(
            Scene(self.game.rules, position.pawns, turn, landings or {}, position.owner)
        )

    async def _pause(self, seconds: float) -> None:
        await asyncio.sleep(seconds * SPEEDS[self.preferences.speed])

    async def _ask(self, question: str, landings: dict[int, int] | None = None) -> int | None:
        self._answer = asyncio.get_running_loop().create_future()
        self.asking, self._asked_at = question, Message().time  # by the clock of keys and clicks
        self._show(landings)
        return await self._answer

    async def _roll(self) -> int:
        self.stage.show_die(None)
        if self.session.asks_human:
            await self._ask("roll")
        self._show()
        die = self.session.roll()
        self.stage.sound("roll")
        if SPEEDS[self.preferences.speed]:
            for face in random.sample(range(1, 7), 5):
                self.stage.show_die(face)
                await self._pause(TUMBLE)
        return die

    async def _choose(self, die: int) -> int | None:
        choices, position = self.session.choices(), self.game.position
        if len(choices) > 1 and self.session.asks_human:
            state = checked_state(self.game.rules, position)
            self.stage.say(f"{words.name(position.turn)} rolls {die}. Which pawn?")
            landings = {pawn: story(state, die, pawn).move.target for pawn in self.game.legal_moves}
            return await self._ask("move", landings)
        if not choices:
            return None
        await self._pause(GLANCE)
        return await asyncio.to_thread(self.session.bot_move) if len(choices) > 1 else choices[0]

    async def _move(self, die: int, pawn: int | None) -> None:
        before = self.game.position
        events = self.session.move(pawn)  # saved before it is shown, so leaving now loses nothing
        lines = words.turn(self.game.rules, before, die, events)
        self.stage.say(lines[0])
        for event in events:
            if event.kind == "move":
                await self._walk(before, die, event.pawn or 0)
            elif event.kind in ("capture", "homecoming"):
                self.stage.sound(event.kind)
        self.stage.show(Scene(self.game.rules, self.game.position.pawns, before.turn))
        self.stage.say(" ".join(lines))
        for line in lines:
            self.stage.record(before.turn, line)
        notable = len(lines) > 1 or (pawn is None and before.turn in self.session.humans)
        await self._pause(READ if notable else GLANCE)

    async def _walk(self, before: Position, die: int, moved: int) -> None:
        told = story(checked_state(self.game.rules, before), die, moved)
        self.stage.sound("move")
        for progress in told.path if SPEEDS[self.preferences.speed] else ():
            own = before.pawns[told.owner] or ()
            walked = tuple(progress if pawn == moved else at for pawn, at in enumerate(own))
            pawns = tuple(walked if seat == told.owner else before.pawns[seat] for seat in range(4))
            self.stage.show(Scene(self.game.rules, pawns, before.turn))
            await self._pause(STEP)
