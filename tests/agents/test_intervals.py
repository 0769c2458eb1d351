"""Every interval holds the truth about 95 times in 100, by simulation, at small sizes too."""

import itertools

import numpy as np
import pytest

from ludo_agents import compare, grade, load
from ludo_agents.tournament.estimates import Mean
from ludo_agents.tournament.grading import SURPRISE
from ludo_agents.tournament.ratings import SCALE, Ratings


def coverage(draw, truth, interval, surprise=0.5, trials=600):
    held = 0
    for _ in range(trials):
        mean = Mean(surprise)
        mean.add(draw())
        low, high = interval(mean)
        held += low <= truth <= high
    return held / trials


@pytest.mark.parametrize("deals", [1, 3, 10, 30, 300])
@pytest.mark.parametrize("rate", [0.03, 0.3])
def test_win_rates(deals, rate):
    rng = np.random.default_rng(0)

    def draw():
        luck = rng.uniform(0, 2 * rate, (deals, 1))  # shared by the games of a deal
        return (rng.random((deals, 4)) < luck).mean(axis=1)

    assert 0.93 < coverage(draw, rate, Mean.wilson) <= (0.975 if deals == 300 else 1)


@pytest.mark.parametrize("deals", [1, 3, 10, 30, 300])
def test_win_rates_without_luck(deals):
    rng = np.random.default_rng(0)
    held = coverage(lambda: 0.4 + 0.2 * rng.standard_t(5, deals), 0.4, Mean.interval)
    assert 0.93 < held <= (0.975 if deals == 300 else 1)


@pytest.mark.parametrize("deals", [1, 3, 10, 30, 300])
@pytest.mark.parametrize(("shape", "scale"), [(0.2, 2.5), (3, 7)], ids=["hard", "random"])
def test_points_lost(deals, shape, scale):
    rng = np.random.default_rng(0)
    held = coverage(
        lambda: rng.gamma(shape, scale, deals),
        shape * scale,
        lambda m: m.interval(np.inf),
        SURPRISE,
    )
    assert held > 0.925


def test_a_few_equal_results_are_not_certain():
    mean = Mean()
    mean.add(np.ones(3))
    assert mean.wilson() == pytest.approx([0.44, 1], abs=0.01)


FIELDS = [([0, 0, 0], 2), ([-1.6, 0.3, 1.3], 2), ([-1, 0, 0.2, 0.8], 3), ([-2, -1, 0, 1, 2], 2)]


@pytest.mark.parametrize(
    ("strengths", "seats", "deals"),
    [
        pytest.param(
            *field, deals, marks=() if (index, deals) in ((1, 2), (2, 200)) else pytest.mark.long
        )
        for index, field in enumerate(FIELDS)
        for deals in (1, 2, 5, 20, 200)
    ],
)
def test_ratings(strengths, seats, deals):
    rng, strengths, held = np.random.default_rng(0), np.array(strengths), []
    for _ in range(250):
        ratings = Ratings(len(strengths))
        for table in itertools.combinations(range(len(strengths)), seats):
            odds = np.exp(strengths[list(table)])
            ratings.add(table, rng.multinomial(seats, odds / odds.sum(), deals))
        bounds = np.array([interval for _, interval in ratings.fit()])
        held.append((bounds[:, 0] <= SCALE * strengths) & (SCALE * strengths <= bounds[:, 1]))
    assert np.mean(held, axis=0).min() > 0.91
    assert 0.93 < np.mean(held) <= (0.975 if deals == 200 else 1)


@pytest.mark.slow
def test_equal_agents_seldom_get_a_verdict(size):
    seeds = range(size(20, long=80))
    verdicts = [compare("random", "random", "pawns=2", games=20, seed=s)["better"] for s in seeds]
    assert sum(map(bool, verdicts)) <= 0.05 * len(seeds)


@pytest.mark.slow
@pytest.mark.usefixtures("solved")
def test_real_grades_from_six_games(size):
    agent = load("normal")
    truth = grade(agent, games=size(1000, long=4000), seed=1000)["points_lost"]
    intervals = [grade(agent, games=6, seed=seed)["interval"] for seed in range(size(8, long=40))]
    assert sum(low <= truth <= high for low, high in intervals) >= size(7, long=37)
