"""Puzzles, line by line."""

from contextlib import suppress

from ludo_cli.coach.puzzles import Drill
from ludo_cli.plain.prompt import Leave, Prompt, print_ranked
from ludo_env.drawing import words
from ludo_env.engine.rules import rules_name


def ask_all(drill: Drill, has_board: bool) -> None:
    prompt = Prompt(has_board)
    prompt.introduce()
    with suppress(Leave, KeyboardInterrupt):
        while puzzle := drill.next():
            choice = puzzle.choice
            print(f"\nPuzzle {drill.asked + 1}, from {puzzle.source}, {rules_name(choice.rules)}.")
            pawn = prompt.ask(choice, words.name(choice.position.turn), {}, fully=False)
            assert pawn is not None
            drill.answer(puzzle, pawn)
            print(puzzle.verdict(pawn))
            prompt.teach(puzzle.lesson(pawn), with_board=False)
            print_ranked(choice)
