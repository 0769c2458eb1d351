"""The end of a game on screen: the verdict, and the ways on from it."""

import itertools

from ludo_cli.coach import narration
from ludo_cli.coach.analysis import Analysis
from ludo_cli.coach.puzzles import Drill
from ludo_cli.coach.tutor import COSTLY
from ludo_cli.coach.verdict import verdict
from ludo_cli.screen import background
from ludo_cli.screen.pages.board_screen import UNTIL_THE_NEXT_KEY
from ludo_cli.screen.pages.options import OptionsScreen
from ludo_cli.screen.pages.puzzles import PuzzleScreen
from ludo_cli.screen.pages.review import ReviewScreen
from ludo_cli.screen.widgets.panels import Key
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.session import Session
from ludo_env.drawing import words

OVER = {
    "v": Key("review", "review"),
    "z": Key("puzzles", "puzzles"),
    "r": Key("rematch", "rematch"),
}


class EndingScreen(OptionsScreen[Session | None]):
    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__(preferences)
        self.session, self.is_over = session, False
        self.verdicts: dict[int, list[str]] = {}  # by each person's seat

    async def finish(self) -> None:
        """Show the ranks at once, then the grades, and last the luck, which takes longest."""
        self.is_over = True
        self.action_result()
        analysis = Analysis(self.session.record)
        for with_luck, seat in itertools.product((False, True), self.session.cast.humans):
            self.verdicts[seat] = await background.begin(verdict, analysis, seat, with_luck)
            self.draw()

    def action_result(self) -> None:
        if self.asking:
            self.action_answer()
            self.say("The game is over. Esc shows the result.")
            self.draw()
            return
        self.set_alone(False)
        self.query_one("#roll").display = False
        game, helped = self.session.game, " A helped game." * self.session.helped
        self.say(
            (narration.how_ranked(game.rules) if game.winners else "The game is over.") + helped
        )
        self.run_worker(self.ask("end"))

    def action_review(self) -> None:
        self.app.push_screen(ReviewScreen(self.session.record, self.preferences), self.pass_on)

    def action_puzzles(self) -> None:
        async def find() -> None:
            drill = await background.begin(Drill.of_game, self.session.record)
            self.end_notice()
            if drill.count:
                self.app.push_screen(PuzzleScreen(drill))
            else:
                self.notice(f"No puzzle: no move is left that gave away {words.points(COSTLY)}.")

        self.notice("Looking for this game's puzzles...", UNTIL_THE_NEXT_KEY)
        self.run_worker(find(), group="puzzles", exclusive=True)

    def action_rematch(self) -> None:
        self.dismiss(self.session.rematch())
