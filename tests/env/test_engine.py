"""The engine as a whole: against the oracle, under properties, and by its statistics."""

import copy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import oracle
from helpers import EVERY_HOUSE_RULE, MIXES, at, long, random_game
from ludo_env import Event, Game, IllegalMoveError, Position, PositionError, Record, Rules
from ludo_env.batch import random_games
from ludo_env.engine.board import SEATINGS
from ludo_env.engine.rules import mixes, switch_bits
from ludo_env.engine.switches import PLAY_SWITCHES

EVERY_MIX = mixes()


def check_game(rules, seats, seed):
    game = random_game(rules, seats, seed)
    state = game.start.pawns, game.start.turn, 0
    for position, die, pawn in game.turns:
        assert (position.pawns, position.turn, position.sixes) == state
        assert list(rules.legal_moves(position, die)) == oracle.legal_moves(rules, *state, die)
        assert not oracle.winners(rules, state[0])
        state = oracle.play(rules, *state, die, pawn)
    assert game.winners == oracle.winners(rules, state[0]) != ()


@pytest.mark.parametrize("index", range(len(MIXES)), ids=lambda index: str(MIXES[index]))
def test_whole_games_agree_with_the_oracle(index, size):
    for seed in size([index], long=[index, index + 3]):
        check_game(replace(MIXES[index], pawns=4 - seed % 4), SEATINGS[seed % len(SEATINGS)], seed)


def test_they_agree_under_every_mix_with_house_rules(size):
    for seed, rules in list(enumerate(mixes(PLAY_SWITCHES)))[:: size(29, long=1)]:
        seats = 4 if rules.teams else SEATINGS[seed % len(SEATINGS)]
        check_game(replace(rules, pawns=(4, 2, 3, 2, 1)[seed % 5]), seats, seed)


def test_every_mix_has_a_text_that_reads_back():
    every = mixes()
    assert [Rules.parse(str(rules)) for rules in every] == every
    assert len({switch_bits(rules) for rules in every}) == len(every) == 32 * 3 * 16


@st.composite
def crowded(draw):
    """Rules and a position whose pawns crowd a few squares, where the rules meet each other."""
    rules = draw(st.sampled_from(EVERY_MIX))
    seats = range(4) if rules.teams else draw(st.sampled_from(SEATINGS))
    centre, pawns = draw(st.integers(0, 51)), [None] * 4
    for seat in seats:
        rivals = set(seats) - set(oracle.friends(rules, seat))
        taken = {oracle.square(other, p) for other in rivals for p in pawns[other] or ()}
        taken -= {None, *(oracle.MARKED if rules.safe_squares else ())}
        near = [(centre + step - 13 * seat) % 52 for step in range(7)]
        free = [p for p in near if oracle.square(seat, p) not in taken]
        own = st.tuples(*[st.sampled_from([*free, -1, 53, 56])] * 4)
        pawns[seat] = draw(st.one_of(own, own, st.just((56,) * 4)) if rules.teams else own)
    try:
        position = Position(
            pawns,
            draw(st.sampled_from(seats)),
            draw(st.integers(0, 2 * rules.three_sixes)),
            rules.teams,
        )
        rules.legal_moves(position, 1)
    except PositionError:
        assume(False)
    assume(position.winner is None)
    return rules, position


@pytest.mark.usefixtures("size")
@given(crowded(), st.integers(1, 6))
def test_any_position_agrees_with_the_oracle_and_leads_to_one_that_can_occur(case, die):
    rules, position = case
    state = position.pawns, position.turn, position.sixes
    legal = rules.legal_moves(position, die)
    assert list(legal) == oracle.legal_moves(rules, *state, die)
    for pawn in legal or [None]:
        after = rules.play(position, die, pawn)
        assert after == Position(*oracle.play(rules, *state, die, pawn), rules.teams)
        assert Game(rules, position=after).position == Position.parse(str(after))


@given(crowded(), st.integers(1, 6))
def test_the_rules_are_the_same_from_every_seat(case, die):
    def turned(position):
        pawns = position.pawns[-1:] + position.pawns[:-1]
        return Position(pawns, (position.turn + 1) % 4, position.sixes, position.teams)

    rules, position = case
    for pawn in rules.legal_moves(position, die) or [None]:
        assert rules.play(turned(position), die, pawn) == turned(rules.play(position, die, pawn))


@pytest.mark.parametrize(
    ("rules", "players", "rolls", "moves", "captures"),
    [
        ("classic", 2, 181.3, 157.2, 3.41),
        long("classic", 3, 296.5, 255.9, 10.91),
        long("classic", 4, 433.9, 369.4, 22.16),
        long("star", 2, 174.4, 151.4, 2.72),
        ("star", 3, 276.1, 239.6, 8.44),
        long("star", 4, 390.7, 336.2, 16.64),
        long("open", 2, 175.7, 152.4, 2.70),
        long("open", 3, 279.2, 242.4, 8.42),
        ("open", 4, 396.1, 340.9, 16.69),
    ],
)
@pytest.mark.slow
def test_random_play_figures(rules, players, rolls, moves, captures, size):
    games = random_games(
        size(15_000, long=40_000), replace(Rules.preset(rules), roll_off=True), players, seed=0
    )
    assert games.rolls.mean() == pytest.approx(rolls, rel=0.01)
    assert games.moves.mean() == pytest.approx(moves, rel=0.01)
    assert games.captures.mean() == pytest.approx(captures, rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "players", "rolls", "moves", "captures"),
    [
        ("classic,entry=one_or_six", 2, 174.1, 160.6, 4.41),
        ("classic,entry=any", 2, 167.7, 157.9, 3.71),
        ("star,no_six_bonus", 2, 175.5, 153.0, 2.73),
        ("star,no_three_sixes", 2, 173.3, 150.8, 2.73),
        ("star,no_exact_home", 2, 164.7, 147.9, 2.74),
        ("classic,teams", 4, 433.2, 369.8, 14.71),
        ("star,teams", 4, 405.3, 348.2, 11.53),
        (EVERY_HOUSE_RULE, 4, 403.8, 403.8, 23.2),
    ],
)
def test_random_play_figures_with_house_rules(rules, players, rolls, moves, captures, size):
    games = random_games(size(10_000, long=40_000), f"{rules},roll_off", players, seed=0)
    assert games.rolls.mean() == pytest.approx(rolls, rel=0.015)
    assert games.moves.mean() == pytest.approx(moves, rel=0.015)
    assert games.captures.mean() == pytest.approx(captures, rel=0.03)


def test_a_reseeded_game_keeps_its_roll_and_its_record_goes_on_alike():
    def rest(game):
        while game.winner is None:
            game.move(next(iter(game.legal_moves), None))
            if game.winner is None:
                game.roll()
        return game.turns

    game = random_game(players=2, rolls=120)
    game.roll()
    twin = copy.deepcopy(game)
    twin.reseed(99)
    assert (twin.position, twin.die) == (game.position, game.die)
    replayed = Record.of(twin).replay()
    assert rest(replayed) == rest(twin) != rest(game)


def test_pairs_of_successive_rolls_are_uniform():
    dice = np.array([turn.die for seed in range(30) for turn in random_game(seed=seed).turns]) - 1
    counts = np.bincount(6 * dice[:-1:2] + dice[1::2], minlength=36)
    assert ((counts - counts.mean()) ** 2 / counts.mean()).sum() < 66.6  # chi-squared, p = 0.001


def test_events():
    game = Game("open", position=at("red=24,50,y,y green=4,4,y,y"))
    for pawn in (0, 1, None):
        game.roll(6)
        game.move(pawn)
    roll = Event("roll", 0, 6)
    assert game.events == [
        roll,
        Event("move", 0, 6, pawn=0, origin=24, target=30),
        Event("capture", 0, 6, pawn=0, origin=4, target=-1, victim=2),
        Event("capture", 0, 6, pawn=1, origin=4, target=-1, victim=2),
        roll,
        Event("move", 0, 6, pawn=1, origin=50, target=56),
        Event("homecoming", 0, 6, pawn=1, origin=50, target=56),
        roll,
        Event("third_six", 0, 6),
    ]
    assert game.ranking is None


def test_a_refused_call_changes_nothing():
    game, twin = (Game(position=at("red=3,y,y,y green=y,y,y,y"), seed=5) for _ in range(2))
    with pytest.raises(IllegalMoveError, match="roll first"):
        game.move(0)
    with pytest.raises(ValueError, match="the die"):
        game.roll(9)
    game.roll(2), twin.roll(2)
    with pytest.raises(IllegalMoveError, match="must be played first"):
        game.roll()
    with pytest.raises(IllegalMoveError, match="needs a 6"):
        game.move(1)
    assert vars(game) == vars(twin)


def test_a_finished_game_has_a_ranking_and_takes_no_roll():
    game = random_game()
    assert next(iter(game.ranking.items())) == (game.winner, 1)
    with pytest.raises(IllegalMoveError, match="over"):
        game.roll()
