"""The end of a game on screen: the verdict, and the ways on from it."""

from functools import partial

from ludo_cli.coach import narration
from ludo_cli.coach.analysis import Analysis
from ludo_cli.coach.progress import how_it_moved, matched
from ludo_cli.coach.puzzles import Drill
from ludo_cli.coach.tutor import COSTLY
from ludo_cli.coach.verdict import luck, verdict
from ludo_cli.screen import background
from ludo_cli.screen.pages.board_screen import UNTIL_THE_NEXT_KEY
from ludo_cli.screen.pages.options import OptionsScreen
from ludo_cli.screen.pages.puzzles import PuzzleScreen
from ludo_cli.screen.pages.review import ReviewScreen
from ludo_cli.screen.widgets.panels import Key
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.session import Session
from ludo_cli.session.setup import Setup
from ludo_env.drawing import words

OVER = {
    "v": Key("review", "review"),
    "z": Key("puzzles", "puzzles"),
    "r": Key("rematch", "rematch"),
}


class EndingScreen(OptionsScreen[Session | Setup | None]):
    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__(preferences)
        self.session = session
        self.is_over = False  # on screen, which is later than in the session
        self.verdicts: dict[int, list[str]] = {}  # by each person's seat

    async def finish(self) -> None:
        """Show the ranks at once, and then each part of the verdicts as the coach finds it."""
        self.is_over = True
        self.action_result()
        session = self.session
        analysis = Analysis(session.record)
        for seat in session.cast.humans:
            self.verdicts[seat] = await background.begin(verdict, analysis, seat)
            self.draw()
        for find in (partial(how_it_moved, session), partial(luck, analysis)):
            for seat in session.cast.humans:
                if line := await background.begin(find, seat):
                    self.verdicts[seat].append(line)
                    self.draw()

    def action_result(self) -> None:
        """Show the result, or close it. It is open for as long as its question is."""
        if self.asking:
            self.action_answer()
            self.say("The game is over. Esc shows the result.")
            self.draw()
            return
        self.set_alone(False)
        self.query_one("#roll").display = False
        session = self.session
        game = session.game
        how = narration.how_ranked(game.rules)
        if not game.winners:
            how = f"{narration.ending(session.record, game.position, session.cast.title)}."
        self.say(f"{how} {narration.who_had_help(session.cast, session.helped_seats)}".rstrip())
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
        async def match_again() -> None:
            self.dismiss(self.session.rematch(await background.begin(matched, self.session.cast)))

        if self.session.matched:
            self.notice("Choosing your next opponent...", UNTIL_THE_NEXT_KEY)
            self.run_worker(match_again(), group="rematch", exclusive=True)
        else:
            self.dismiss(self.session.rematch())
