"""The board editor: set up any position, see its moves ranked and rolled out, and play on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text
from textual import events

from ludo_agents.measures.rollouts import GAMES, by_hard
from ludo_cli.coach.hints import Choice, win_chances
from ludo_cli.screen import background
from ludo_cli.screen.board.scene import Route, Scene
from ludo_cli.screen.board.view import Board
from ludo_cli.screen.pages.board_screen import BOARD, COMMON, UNTIL_THE_NEXT_KEY, BoardScreen
from ludo_cli.screen.pages.menu_screen import RulesMenu
from ludo_cli.screen.widgets import panels, rankings
from ludo_cli.screen.widgets.panels import Key
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.session import Session
from ludo_cli.session.setup import Setup
from ludo_env import COLORS, LudoError, Position, Rules
from ludo_env.drawing import words
from ludo_env.drawing.grid import GROUND, Cell, cell_of
from ludo_env.engine.board import HOME, YARD
from ludo_env.engine.rules import rules_name
from ludo_env.support import jit
from ludo_env.support.checks import harmless

WHOLE_WAY = HOME - YARD  # squares. A move stops at the yard, or at home.
BUTTONS = {  # these keys stand in the panel too
    "enter": Key(
        "roll out", "roll_out", meaning="Play each move many times, with the luck taken out."
    ),
    "p": Key("play", "play_on", meaning="Play on from here. That game is not saved."),
    "c": Key("copy", "copy", meaning="Copy the position's text. To load one, paste it."),
}
KEYS = {
    **COMMON,
    "tab": Key("colour", "color", (1,), meaning="The next colour. 1-4 choose its pawn."),
    "right": Key("move", "move", (1,), meaning="Move it by a square. Or click it, then a square."),
    "down": Key("", "move", (-6,), meaning="Move it by six."),
    "t": Key("turn", "turn", meaning="Whose turn it is."),
    "d": Key("die", "die", meaning="The roll to play. Without one, you see each player's chance."),
    "o": Key("set rules", "choose_rules", meaning="Choose the rules."),
    "x": Key("seat", "seat", meaning="Take this colour out of the game, or put it in."),
    **BUTTONS,
    "y": Key("", "move", (-WHOLE_WAY,), meaning="Put the pawn in its yard."),
    "h": Key("", "move", (WHOLE_WAY,), meaning="Put the pawn home."),
    "s": Key("", "sixes", meaning="How many 6s the player has just rolled in a row."),
    "n": Key("new", "clear", meaning="Put every pawn in its yard."),
    **BOARD,
    **{str(pawn + 1): Key("", "pawn", (pawn,)) for pawn in range(4)},
    "shift+tab": Key("", "color", (-1,)),
    "left": Key("", "move", (-1,)),
    "up": Key("", "move", (6,)),
    "escape": Key("", "quit"),
}


def _yard_at(cells: Sequence[Cell]) -> int | None:
    """The seat whose yard was clicked."""
    return next(
        (GROUND[cell].seat for cell in cells if GROUND[cell].kind in ("yard", "nest")), None
    )


def _progress_at(cells: Sequence[Cell], seat: int) -> int | None:
    """On the first of the clicked cells that a pawn of this seat can come to."""
    way = {cell_of(seat, 0, progress): progress for progress in range(HOME)}
    for cell in cells:
        if cell in way:
            return way[cell]
        if GROUND[cell].kind in ("centre", "home"):
            return HOME
        if _yard_at([cell]) == seat:
            return YARD
    return None


class EditorScreen(BoardScreen[Session | None]):
    """Ends with a game from its position, or with None."""

    def __init__(self, setup: Setup, preferences: Preferences) -> None:
        super().__init__()
        self.setup = setup
        self.preferences = preferences
        # The selected pawn.
        self.seat = setup.turn
        self.pawn = 0
        self.holds = False  # the pawn was picked up, and the next click puts it down
        self.rolled_out: dict[str, Any] | None = None  # so far; empty until the first games are in

    def keys(self) -> Mapping[str, Key]:
        return KEYS

    def _change(self, setup: Setup) -> None:
        if setup != self.setup:
            self.setup = setup
            self.rolled_out = None
            self.workers.cancel_group(self, "rollout")
        self._select(self.seat, min(self.pawn, setup.rules.pawns - 1))

    def _select(self, seat: int, pawn: int, holds: bool = False) -> None:
        self.seat = seat
        self.pawn = pawn
        self.holds = holds
        self.end_notice()
        self.draw()

    def _position(self) -> Position | None:
        """None, with a notice, if no game can go on from this board."""
        try:
            return self.setup.position()
        except LudoError as error:
            self.notice(self._why_not(error))
            return None

    def _why_not(self, error: LudoError) -> str:
        """Without the position's text, which is on screen anyway."""
        why = str(error).replace(f": {self.setup}", "").replace(f" in {self.setup}", "")
        return f"{words.capital(why)}."

    def _ranking(self) -> tuple[RenderableType, tuple[Route, ...]]:
        """The chances for the panel, and the moves whose landings the board shows."""
        rules = self.setup.rules
        die = self.setup.die
        try:
            position = self.setup.position()
        except LudoError as error:
            return panels.remark(self._why_not(error)), ()
        if die is None:
            return rankings.of_sides(position, win_chances(rules, position), self.rolled_out), ()
        choice = Choice(rules, position, die)
        if not choice.pawns:
            return Text(f"No move: {words.why_stuck(rules, position, die)}."), ()
        landings = tuple(Route.numbered(choice, pawn) for pawn in choice.pawns)
        return rankings.of_moves(choice, self.rolled_out), landings

    def _instruction(self) -> str:
        name = words.tag(self.seat, self.pawn)
        progress = self.setup.progress(self.seat, self.pawn)
        if self.seat not in self.setup.seats:
            return f"{words.name(self.seat)} is not in the game. Press x to put it in."
        if self.holds:
            return f"Click the square for {name}."
        where = {YARD: "in its yard", HOME: "home"}.get(progress, f"{HOME - progress} from home")
        return f"{name} is {where}. Arrows move it; or click a pawn, then a square."

    def _whose_turn(self) -> Text:
        setup = self.setup
        doing = f"to move a {setup.die}" if setup.die else "to roll"
        if setup.sixes:
            doing += f", after {words.count(setup.sixes, '6')}"
        return panels.badge(setup.turn, f" Set up: {words.name(setup.turn)} {doing} ")

    def _source_of_chances(self) -> str:
        if self.rolled_out is None:
            return "Hard's estimate."
        if not self.rolled_out:
            return "Rolling out. The first time, this waits for a compiler..."
        return f"Rolled out: {self.rolled_out['games']:,} of {GAMES:,} games."

    def draw(self) -> None:
        super().draw()
        setup = self.setup
        ranking, landings = self._ranking()
        selected = self.seat, self.pawn
        self.board.show(
            Scene(setup.rules, setup.pawns, setup.turn, marks=landings, selected=selected)
        )
        self.set_heading(self._whose_turn())
        self.say(self._instruction())
        self.put("die", panels.die(setup.die))
        self.put("players", Text(f"Rules: {rules_name(setup.rules)}"))
        source = Text(self._source_of_chances(), "italic")
        self.show_panel(Group(ranking, source, panels.key_bar(BUTTONS), Text(f"\n{setup}", "dim")))

    def on_board_clicked(self, click: Board.Clicked) -> None:
        """Pick a pawn up, put an empty seat into the game, or put the selected pawn down."""
        occupants = self.board.canvas.occupants
        clicked = [occupant for cell in click.cells for occupant in occupants.get(cell, ())]
        yard = _yard_at(click.cells)
        progress = _progress_at(click.cells, self.seat)
        if clicked and not self.holds:
            selected = self.seat, self.pawn
            seat, pawn = selected if selected in clicked else clicked[0]
            self._select(seat, pawn, holds=True)
        elif yard is not None and yard not in self.setup.seats:
            self.seat = yard
            self.action_seat()
        elif progress is not None:
            self._change(self.setup.placing(self.seat, self.pawn, progress))
        else:
            self._select(self.seat, self.pawn)
            self.notice(f"A {COLORS[self.seat]} pawn never comes there.")

    def on_paste(self, event: events.Paste) -> None:
        try:
            position = Position.parse(event.text.strip().strip("\"'"))
        except LudoError as error:
            self.notice(f"That is no position: {harmless(error)}.", UNTIL_THE_NEXT_KEY)
            return
        rules = replace(self.setup.rules, teams=position.teams)
        self._change(Setup.of(rules, position, self.setup.die))

    def action_color(self, step: int) -> None:
        self._select((self.seat + step) % 4, self.pawn)

    def action_pawn(self, pawn: int) -> None:
        if pawn < self.setup.rules.pawns:
            self._select(self.seat, pawn)
        else:
            self.notice(f"This game has no pawn {pawn + 1}.")

    def action_move(self, squares: int) -> None:
        progress = self.setup.progress(self.seat, self.pawn) + squares
        self._change(self.setup.placing(self.seat, self.pawn, progress))

    def action_seat(self) -> None:
        if self.seat not in self.setup.seats:
            self.action_move(0)  # placing a pawn puts its seat into the game
        elif len(self.setup.seats) > 2:
            self._change(self.setup.without(self.seat))
        else:
            self.notice("A game needs two players.")

    def action_turn(self) -> None:
        self._change(self.setup.next_turn())

    def action_die(self) -> None:
        """From no roll through 1 to 6, and back to none."""
        die = (self.setup.die or 0) + 1
        self._change(replace(self.setup, die=die if die <= 6 else None))

    def action_sixes(self) -> None:
        self._change(replace(self.setup, sixes=(self.setup.sixes + 1) % 3))

    def action_clear(self) -> None:
        start = self.setup.rules.start(4).pawns
        pawns = tuple(start[seat] if seat in self.setup.seats else None for seat in range(4))
        self._change(replace(self.setup, pawns=pawns, sixes=0))

    def action_choose_rules(self) -> None:
        def take(rules: Rules | None) -> None:
            if rules and rules != self.setup.rules:
                self._change(self.setup.under(rules))

        self.app.push_screen(RulesMenu(self.setup.rules), take)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(str(self.setup))
        self.notice("Copied, if your terminal allows it. It is also printed when you quit.")

    def action_play_on(self) -> None:
        if self._position():
            self.dismiss(Session.from_board(self.setup, self.preferences))

    def action_roll_out(self) -> None:
        if self.rolled_out is None and (position := self._position()):
            self.rolled_out = {}
            self.run_worker(self._roll_out(position), group="rollout")
            self.set_alone(False)
            self.draw()

    async def _roll_out(self, position: Position) -> None:
        """Piece by piece, so that the figures come early and a change to the board ends it."""
        results = by_hard(self.setup.rules, position, self.setup.die)

        def more() -> dict[str, Any] | None:
            with jit.force(compiled=True):
                return next(results, None)

        while result := await background.begin(more):
            self.rolled_out = result
            self.draw()
