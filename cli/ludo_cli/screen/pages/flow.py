"""The course of a game on screen: who is asked what, and how a roll is acted out."""

import asyncio
import random
from contextlib import suppress
from dataclasses import replace
from typing import Any, Protocol

from rich.text import Text

from ludo_cli import palette
from ludo_cli.coach import narration
from ludo_cli.coach.hints import Choice
from ludo_cli.coach.tutor import Lesson, objection
from ludo_cli.screen import background
from ludo_cli.screen.board.scene import Route, Scene
from ludo_cli.screen.widgets import panels
from ludo_cli.session.preferences import SPEEDS, Preferences
from ludo_cli.session.session import Session
from ludo_env.engine.game import Turn

# Seconds, at normal speed.
TUMBLE = 0.06  # for each face of a die that rolls
STEP = 0.11  # for each square that a pawn walks
GLANCE = 0.4  # to see a roll or a move
READ = 1.0  # to read a message
READ_ROLL_OFF = 1.4

TUMBLES = 5  # faces that a die shows before it rests
RETOLD = 100  # rolls of a saved game that its log begins with


class Stage(Protocol):
    """What the flow needs of the game screen. `say` sets its message; `record` adds to its log."""

    def show(self, scene: Scene) -> None: ...
    def show_die(self, face: int | None) -> None: ...
    def say(self, message: str | Text) -> None: ...
    def record(self, line: Text) -> None: ...
    def sound(self, name: str) -> None: ...
    async def ask(self, kind: str) -> Any: ...
    async def pick(self, choice: Choice) -> int: ...
    async def takes_back(self, lesson: Lesson) -> bool: ...


class Flow:
    def __init__(self, session: Session, preferences: Preferences, stage: Stage) -> None:
        self.session = session
        self.preferences = preferences
        self.stage = stage
        self.running = asyncio.Event()  # clear during a pause
        self.hurried = asyncio.Event()  # set to skip the waits until a person's next turn
        self.running.set()
        self._prepared: asyncio.Future[None] | None = None  # done when Master is ready to move

    async def recount(self) -> None:
        """Tell what has happened so far."""
        session = self.session
        game = session.game
        self._show()
        if session.needs_preparing:
            self._prepared = background.begin(session.prepare)
            self.stage.record(Text(narration.PREPARING, "dim"))
        if session.matched:
            self.stage.record(Text(session.matched.why, palette.GOLD))
        if session.setup:
            self.stage.record(Text("This game is not saved. q goes back to the editor.", "dim"))
        elif len(game.turns) <= RETOLD:
            await self._tell_roll_off()
        for turn in game.turns[-RETOLD:]:
            self._tell(turn)

    async def _tell_roll_off(self) -> None:
        """Line by line in a game that is new; else only in the log."""
        game = self.session.game
        for line in narration.roll_off(game.events, game.start.turn):
            self.stage.record(Text(line, "dim"))
            if not game.turns and game.die is None:
                self.stage.say(line)
                await self._pause(READ_ROLL_OFF)

    async def play(self) -> None:
        session = self.session
        while not session.is_over:
            await self.running.wait()
            if session.asks_human or not session.cast.humans:
                self.hurried.clear()
            die = session.game.die or await self._roll()  # a game may be saved after its roll
            await self._move(die)
        self._show()

    def _trails(self) -> list[Route]:
        """The moves since the last turn of the person who plays next; or else their own."""
        turns = self.session.game.turns
        person = self.session.person
        first = len(turns)
        while first > 0 and turns[first - 1].position.turn != person:
            first -= 1
        shown = turns[first:] or turns[-1:]
        return [Route.played(before, die, pawn) for before, die, pawn in shown if pawn is not None]

    def _show(self) -> None:
        game = self.session.game
        self.stage.show(Scene.of(game.rules, game.position, *self._trails()))

    def _tell(self, turn: Turn) -> list[narration.Line]:
        lines = narration.turn(self.session.game.rules, turn, self.session.cast)
        for line in lines:
            self.stage.record(panels.told(turn.position.turn, line, briefly=True))
        self.stage.say(Text(" ").join(panels.told(turn.position.turn, line) for line in lines))
        return lines

    @property
    def _slowness(self) -> float:
        """What every pause is multiplied by. At 0, nothing is animated."""
        return 0 if self.hurried.is_set() else SPEEDS[self.preferences.speed]

    async def _pause(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds * self._slowness):
                await self.hurried.wait()
        await asyncio.sleep(0)  # keys have their turn, at any speed
        await self.running.wait()

    async def _roll(self) -> int:
        self.stage.show_die(None)
        self._show()
        if self.session.asks_human and not self.preferences.auto_roll:
            await self.stage.ask("roll")
        die = self.session.roll()
        self._show()
        self.stage.sound("roll")
        for face in random.sample(range(1, 7), TUMBLES):
            if self._slowness:
                self.stage.show_die(face)
                await self._pause(TUMBLE)
        return die

    async def _move(self, die: int) -> None:
        session = self.session
        choice = Choice(session.game.rules, session.game.position, die)
        self.stage.show_die(die)
        if session.asks_human:
            self.hurried.clear()
        if not choice.pawns:
            pawn = None
        elif len(choice.pawns) == 1:
            await self._pause(GLANCE)
            pawn = choice.pawns[0]
        elif session.asks_human:
            pawn = await self._ask(choice)
        else:
            await self._pause(GLANCE)
            pawn = await self._bot_move()
        session.move(pawn)  # saved before it is shown, so leaving now loses nothing
        await self._act_out(choice, pawn)

    async def _ask(self, choice: Choice) -> int:
        """Until the person keeps a move: the tutor may object, and they may take it back."""
        session = self.session
        who = session.cast.who(choice.position.turn)
        while True:
            self._show()
            self.stage.say(f"{who} rolls {choice.die}. Which pawn?")
            pawn = await self.stage.pick(choice)
            lesson = objection(session, choice, pawn) if self.preferences.tutor else None
            if not lesson:
                return pawn
            session.question(pawn)
            if not await self.stage.takes_back(lesson):
                return pawn
            session.take_back(pawn)
            self.stage.record(Text(narration.taken_back(session.cast, choice.position.turn), "dim"))

    async def _bot_move(self) -> int | None:
        if self._prepared and self.session.is_preparing:
            self.stage.say("Master is still getting ready...")
            await asyncio.shield(self._prepared)
        return await asyncio.to_thread(self.session.bot_move)  # always the same thread

    async def _act_out(self, choice: Choice, pawn: int | None) -> None:
        """Show the roll that the session has just played."""
        game = self.session.game
        mover = choice.position.turn
        trails = self._trails()
        if pawn is not None:
            begun = narration.Line(f"{self.session.cast.who(mover)} rolls {choice.die}")
            self.stage.say(panels.told(mover, begun))
            await self._walk(choice, trails)
        lines = self._tell(game.turns[-1])
        scene = Scene(game.rules, game.position.pawns, mover, tuple(trails))
        if moment := lines[0].moment:
            self.stage.sound(moment)
            self.stage.show(replace(scene, burst=(trails[-1].cells[-1], moment)))
            await self._pause(READ)
        self.stage.show(scene)
        stuck = pawn is None and mover in self.session.cast.humans
        await self._pause(READ if stuck or len(lines) > 1 else GLANCE)

    async def _walk(self, choice: Choice, trails: list[Route]) -> None:
        """Move a pawn along the last of the trails, square by square."""
        self.stage.sound("move")
        if not self._slowness:
            return
        *earlier, route = trails
        pawns = list(choice.position.pawns)
        places = list(pawns[route.seat] or ())
        for progress in range(route.origin + 1, route.target + 1):
            places[route.pawn] = progress
            pawns[route.seat] = tuple(places)
            so_far = (*earlier, route._replace(target=progress))
            self.stage.show(Scene(choice.rules, tuple(pawns), choice.position.turn, so_far))
            await self._pause(STEP)
