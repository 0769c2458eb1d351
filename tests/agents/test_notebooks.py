"""What a notebook shows: boards, reports and progress."""

import io
import json
import pickle
import sys

import pytest
from PIL import Image

from helpers import at
from ludo_agents import arena, compare, dataset, grade, rollout
from ludo_env import Game
from ludo_env.batch import States
from ludo_env.drawing import picture
from ludo_env.support.progress import bar

POSITION = at("red=28,9,y,y green=8,20,y,y")


def shown(thing):
    return Image.open(io.BytesIO(thing._repr_png_()))


def board(image, left=0):
    """Without its title."""
    return image.crop((left, picture.MARGIN, left + picture.PIXELS, picture.PIXELS)).tobytes()


def test_a_game_and_a_few_states_show_their_dice_and_number_the_pawns_from_0():
    game = Game("classic", position=POSITION)
    before, _ = shown(game), game.roll(5)
    assert board(shown(game)) == board(picture.draw(POSITION, game.rules, 5, first=0))
    assert board(before) != board(shown(game)) != board(picture.draw(POSITION, game.rules, 5))
    states = States.of("classic", [POSITION] * 7, [1, 5, 1, 1, 1, 1, 1])
    assert board(shown(states[:2]), picture.PIXELS) == board(shown(game))
    assert shown(states[:4]).size == (3 * picture.PIXELS, 2 * picture.PIXELS)
    assert states._repr_png_() is states[:0]._repr_png_() is None


@pytest.mark.slow
def test_results_are_dicts_that_show_the_commands_report(ludo, tmp_path):
    results = {
        "compare easy random --games 8": compare("easy", "random", games=8),
        "grade easy --decisions 8": grade("easy", decisions=8),
        "grade easy --pawns 1 --games 8": grade("easy", "classic,pawns=1", 8),
        "analyse --players 2 --games 6 --rolls 2": rollout(
            "classic", Game(players=2).rules.start(2), games=6, rolls=2
        ),
    }
    for command, result in results.items():
        assert result.report() in ludo(*command.split())[1]
        assert "<table>" in result._repr_html_()
        assert type(copy := pickle.loads(pickle.dumps(result))) is dict
        assert (copy, repr(copy), json.dumps(copy)) == (result, repr(result), json.dumps(result))
    assert "model-labelled" in dataset(tmp_path / "a.npz", "random", games=1)._repr_html_()


@pytest.mark.slow
def test_a_name_cannot_bring_html_and_rules_are_named_by_their_preset():
    result = arena({"<script>": "random", "b": "easy"}, "star,no_home_bonus", 4)
    assert "&lt;script&gt;" in result._repr_html_()
    assert "<script>" not in result._repr_html_()
    assert "2 players, star,no_home_bonus, seed 0" in result.report()
    assert result["rules"] == "blocks,safe_squares,capture_bonus,roll_off"


def test_progress_shows_in_a_terminal_or_a_notebook_but_not_in_a_log(monkeypatch):
    def drawn(is_terminal, wanted=True):
        monkeypatch.setattr(sys, "stderr", stream := io.StringIO())
        stream.isatty = lambda: is_terminal
        assert list(bar(wanted, range(3))) == [0, 1, 2]
        return "0/3" in stream.getvalue()

    assert [drawn(True), drawn(False), drawn(True, wanted=False)] == [True, False, False]
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    assert drawn(False)
