"""`ludo stats`, from saved games."""

import json
from dataclasses import replace

import pytest

from helpers import random_game
from ludo_cli.coach import summaries
from ludo_cli.coach.stats import as_uneven
from ludo_cli.session.saves import Slot, saved_games
from ludo_env import Record


def save(seed, opponent="easy", name=None, helped=False):
    record = Record.of(random_game("star,pawns=2", 2, seed), {0: "human", 2: opponent})
    Slot().write(replace(record, names=(name, None, None, None), helped=helped), finished=True)
    return record


def stats(ludo, *flags):
    return json.loads(ludo("stats", "--json", *flags)[1])


def test_the_record_the_grade_and_the_dice(ludo):
    records = [save(0), save(1), save(2), save(3, "hard"), save(4, "hard-3"), save(5, helped=True)]
    won = [record.replay().winner == 0 for record in records]
    found = stats(ludo)
    assert [(r["against"], r["games"], r["won"], r["helped"]) for r in found["record"]] == [
        ("easy", 3, sum(won[:3]), 1),
        ("hard-1", 1, won[3], 0),
        ("hard-3", 1, won[4], 0),
    ]
    rolls = [die for record in records for seat, die, _ in record.rolls if seat == 0]
    assert found["dice"]["faces"] == [rolls.count(face) for face in range(1, 7)]
    assert (found["recent"]["games"], found["recent"]["grade"]) == (5, "beginner")
    assert found["recent"]["points_given_away"] > 3
    out = ludo("stats")[1]
    assert all(text in out for text in ("Hard (generation 1)", "A fair die is"))
    easy = f"Easy (star,pawns=2, 2 players): {sum(won[:3])} of 3, and {won[5]:d} of 1 with help"
    assert easy in out


def test_each_person_is_counted_apart_and_their_game_once(ludo):
    for seed, names in enumerate([("Ada", None, "Bo", None), ("bo", None, None, None)]):
        record = Record.of(random_game("star,pawns=2", 2, seed, 30))
        Slot().write(replace(record, names=names, resigned=0), finished=True)
    found = stats(ludo)
    people = {own["name"].lower(): own for own in found["people"]}
    results = {name: (own["games"], own["record"][0]["won"]) for name, own in people.items()}
    assert (found["games"], results) == (2, {"bo": (2, 1), "ada": (1, 0), "green": (1, 1)})


def test_dice_count_once_where_they_repeat_and_always_where_they_differ(ludo):
    games = [random_game("star", 2, seed, rolls) for seed, rolls in ((1, 40), (1, 20), (2, 30))]
    for game in games:  # a record without a seed has 0
        Slot().write(replace(Record.of(game, {2: "easy"}), seed=0), finished=False)
    assert stats(ludo)["dice"]["rolls"] + stats(ludo)["bots_dice"]["rolls"] == 70


def test_the_best_moves_give_nothing_away(ludo):
    ludo("play", "--watch", "--level", "hard", "random", "--pawns", 2, "--seed", 1)
    assert "no saved games" in ludo("stats")[1]
    path = saved_games("finished")[0]
    path.write_text(
        path.read_text(encoding="utf-8").replace("red: hard-3", "red: human"), encoding="utf-8"
    )
    assert stats(ludo)["recent"]["grade"] == "expert"


def test_a_game_is_judged_once_and_the_cache_is_only_a_cache(ludo, home, monkeypatch):
    save(0), save(1)
    first = stats(ludo)
    (cache := home / "cache/summaries.json").write_text(
        cache.read_text(encoding="utf-8")[:-9], encoding="utf-8"
    )
    assert stats(ludo) == first
    cache.write_text(cache.read_text(encoding="utf-8").replace("0.5", "null"), encoding="utf-8")
    assert stats(ludo) == first
    monkeypatch.setattr(summaries, "sittings_of", None)
    assert stats(ludo) == first
    saved_games("finished")[0].unlink()
    assert stats(ludo)["games"] == 1


def test_names_and_damaged_games(ludo, home):
    save(0, name="Ada"), save(1, name="Bo")
    (home / "finished/cut.ludo").write_text("ludo record 1\n", encoding="utf-8")
    assert stats(ludo, "--name", "ADA")["games"] == 1
    status, _, errors = ludo("stats", "--name", "Cy")
    assert (status, "cut.ludo" in errors, "have Ada and Bo" in errors) == (1, True, True)


def test_the_test_of_fairness_matches_the_tables_of_chi_squared():
    assert as_uneven([10] * 6) == 1
    assert as_uneven([15, 5, 10, 10, 10, 10]) == pytest.approx(0.41588, abs=1e-5)  # at 5
    assert as_uneven([20, 0, 10, 10, 10, 10]) == pytest.approx(0.00125, abs=1e-5)  # at 20
