"""A game, line by line."""

from ludo_cli.coach import narration
from ludo_cli.coach.analysis import Analysis
from ludo_cli.coach.digest import digest
from ludo_cli.coach.hints import Choice, risks
from ludo_cli.coach.progress import how_it_moved
from ludo_cli.coach.tutor import objection
from ludo_cli.coach.verdict import luck, verdict
from ludo_cli.plain.prompt import Leave, Prompt, Request, agrees, print_ranked
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.session import Session
from ludo_cli.terminal import warn
from ludo_env.drawing import words
from ludo_env.engine.game import Turn
from ludo_env.engine.rules import rules_name
from ludo_env.engine.switches import SWITCHES


def _print_danger(choice: Choice) -> None:
    risks_now = risks(choice.rules, choice.position, choice.position.owner)
    for number, pawn in enumerate(choice.pawns, 1):
        here = words.risk(risks_now[pawn])
        there = words.risk(choice.risks_after[pawn])
        hit = f"{choice.tag(pawn)}'s chance of being hit"
        print(f"  {number}) {hit}: {here} where it is, {there} after the move")


class PlainGame:
    def __init__(self, session: Session, preferences: Preferences, has_board: bool) -> None:
        self.session = session
        self.preferences = preferences
        self.prompt = Prompt(has_board)
        self._untold: list[Turn] = []  # without a board, rolls are told together
        self.requests = {
            "h": Request("hint", "rank your moves, which counts as help", self._hint),
            "u": Request(
                "undo", "take back the last chosen move, which counts as help", self._undo
            ),
            "d": Request("danger", "each pawn's chance of being hit", _print_danger),
            "t": Request("tutor", "hear of a costly move, or no longer", self._toggle_tutor),
            "x": Request("resign", "give the game up, or leave it to a bot", self._resign),
        }

    def _hint(self, choice: Choice) -> None:
        print_ranked(choice)
        if choice.position.turn not in self.session.helped_seats:
            print(narration.marked_as_helped(self.session.cast, choice.position.turn))
        self.session.note_help()

    def _undo(self, choice: Choice) -> bool:
        is_undone = self.session.undo()
        taken_back = narration.taken_back(self.session.cast, self.session.game.position.turn)
        print(taken_back if is_undone else narration.NOTHING_TO_UNDO)
        return is_undone

    def _toggle_tutor(self, choice: Choice) -> None:
        self.preferences.change("tutor", not self.preferences.tutor)
        print(f"The tutor is {'on' if self.preferences.tutor else 'off'}.")

    def _resign(self, choice: Choice) -> bool:
        session = self.session
        seat = choice.position.turn
        if session.can_go_on_without_one and agrees(narration.leaving(session.cast, seat)):
            session.leave(seat)
            print(narration.has_left(session.cast, seat))
            return True
        if session.can_resign and agrees(narration.resigning(session.cast, seat)):
            session.resign(seat)
        return session.is_over

    def _takes_back(self, choice: Choice, pawn: int) -> bool:
        """Let the tutor object to a move. Returns whether the person takes it back."""
        session = self.session
        lesson = objection(session, choice, pawn)
        if not lesson:
            return False
        session.question(pawn)
        print(f"Tutor: that gives away {words.points(lesson.cost)} of your chance to win.")
        self.prompt.teach(lesson)
        if not agrees("Take it back?"):
            return False
        session.take_back(pawn)
        print(narration.taken_back(session.cast, choice.position.turn))
        return True

    def _chosen(self, choice: Choice) -> int | None:
        """The person's pawn. None if no move is to be played after all."""
        who = self.session.cast.title(choice.position.turn)
        pawn = self.prompt.ask(choice, who, self.requests)
        if pawn is not None and self.preferences.tutor and self._takes_back(choice, pawn):
            return None
        return pawn

    def _play_roll(self) -> None:
        session = self.session
        game = session.game
        choice = Choice(game.rules, game.position, game.die or session.roll())
        is_person = session.asks_human
        self._warn_if_unsaved()
        if is_person and len(choice.pawns) > 1:
            self._tell_the_untold()
            pawn = self._chosen(choice)
            if pawn is not None:
                session.move(pawn)
                self._tell(game.turns[-1], fully=True)
            return
        session.move(session.bot_move())
        if not self.prompt.has_board and session.cast.humans:
            self._untold.append(game.turns[-1])
        else:
            self._tell(game.turns[-1], fully=is_person or bool(choice.pawns))

    def _warn_if_unsaved(self) -> None:
        if warning := self.session.take_warning():
            warn(warning)

    def _tell(self, turn: Turn, fully: bool) -> None:
        for line in narration.turn(self.session.game.rules, turn, self.session.cast):
            print(line.text if fully else line.brief)

    def _tell_the_untold(self) -> None:
        for line in digest(self.session.game.rules, self._untold, self.session.cast):
            print(line)
        self._untold = []

    def _open(self) -> None:
        game = self.session.game
        cast = self.session.cast
        print(f"Ludo, {rules_name(game.rules)}: {', '.join(map(cast.title, game.start.seats))}")
        if self.session.matched:
            print(self.session.matched.why)
        self.prompt.introduce()
        if game.rules.teams:
            print(SWITCHES["teams"].choices[True].sentence)
        if self.session.needs_preparing:
            print(narration.PREPARING, flush=True)
            self.session.prepare()
        self.prompt.show_board(game.rules, game.position)
        if not game.turns:
            print(*narration.roll_off(game.events, game.start.turn), sep="\n")

    def _tell_result(self) -> None:
        session = self.session
        game = session.game
        cast = session.cast
        help_taken = narration.who_had_help(cast, session.helped_seats)
        if session.resigned is None:
            self.prompt.show_board(game.rules, game.position)
            print(f"{cast.verdict(game.winners)} {help_taken}".rstrip())
            for seat, place, grounds in narration.ranks(game):
                print(f"  {place}  {cast.title(seat)}, {grounds}")
            print(narration.how_ranked(game.rules), flush=True)
        else:
            ending = narration.ending(session.record, game.position, cast.title)
            print(f"{ending}. {help_taken}".rstrip(), flush=True)

    def _judge_people(self) -> None:
        analysis = Analysis(self.session.record)
        for seat in self.session.cast.humans:
            print(*verdict(analysis, seat), luck(analysis, seat), flush=True)
            if moved := how_it_moved(self.session, seat):
                print(moved)

    def play(self) -> None:
        try:
            self._open()
            while not self.session.is_over:
                self._play_roll()
            self._tell_the_untold()
            self._tell_result()
            self._judge_people()
        except Leave:
            pass
        except KeyboardInterrupt:
            print()
        finally:
            self.session.slot.release()
        self._warn_if_unsaved()
        print(self.session.farewell())
