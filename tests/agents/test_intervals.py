"""Every interval holds the truth about 95 times in 100, by simulation, at small sizes too."""

import numpy as np
import pytest

from helpers import long
from ludo_agents import compare, grade, load
from ludo_agents.measures.grading import SURPRISE
from ludo_agents.stats.intervals import LuckFree, Mean, across_runs, looks, student
from ludo_agents.stats.verdicts import more_games


def coverage(draw, truth, interval, make=Mean, trials=600):
    held = 0
    for _ in range(trials):
        mean = make()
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

    assert (
        0.93
        < coverage(draw, rate, lambda mean: mean.estimate().wilson())
        <= (0.975 if deals == 300 else 1)
    )


@pytest.mark.parametrize("deals", [1, 3, 10, 30, 300])
@pytest.mark.parametrize("spread", [0.05, 0.2])  # between strong players, and between weak ones
def test_win_rates_without_luck(deals, spread):
    def draw():
        return 0.4 + spread * (rng.standard_t(5, deals) + 0.2 * (rng.exponential(1, deals) - 1))

    rng = np.random.default_rng(0)
    assert 0.93 < coverage(draw, 0.4, Mean.interval, LuckFree) <= (0.975 if deals > 10 else 1)


@pytest.mark.parametrize("deals", [3, 30, 300])
def test_win_rates_without_luck_where_a_few_games_are_forfeited(deals):
    def draw():
        return rng.normal(0.5, 0.05, deals) - 0.25 * (rng.random(deals) < 0.05)

    rng = np.random.default_rng(0)
    assert coverage(draw, 0.4875, Mean.interval, lambda: LuckFree(forfeits=True)) > 0.93


def test_students_quantiles():
    found = [student(1), student(4), student(30, 0.002), student(10**7)]
    assert found == pytest.approx([12.706, 2.776, 3.385, 1.960], abs=1e-3)


def test_a_mean_is_the_same_in_batches_of_any_size():
    samples, whole, parts = np.random.default_rng(0).random(999) / 3, Mean(), Mean()
    whole.add(samples)
    for part in np.array_split(samples[::-1], 31):
        parts.add(part)
    assert (whole.value, whole.variance) == (parts.value, parts.variance)


def test_looking_early_gives_a_false_verdict_at_most_one_time_in_twenty(size):
    def has_verdict(samples):
        mean = LuckFree(scale=2)
        for count, risk in [*risks.items(), (len(samples), last)]:
            mean.add(samples[mean.count : count])
            if abs(mean.value) > mean.half(risk):
                return True
        return False

    rng, (risks, last) = np.random.default_rng(0), looks(1000, 16)
    assert sum(risks.values()) + last == pytest.approx(0.05)
    trials = (0.3 * rng.standard_t(5, 1000) for _ in range(size(500, long=5000)))
    assert 0.01 < np.mean(list(map(has_verdict, trials))) <= 0.05


@pytest.mark.parametrize("runs", [(2, 2), long((3, 3)), (2, 5), (1, 3), long((10, 10))])
@pytest.mark.parametrize("spreads", [(3, 3), (1, 3), (0, 0)])
def test_groups_of_runs(runs, spreads):
    rng, held = np.random.default_rng(0), []
    for _ in range(600):
        a, b = (
            rng.normal(0, spread * (count > 1), count)
            for count, spread in zip(runs, spreads, strict=True)
        )
        values = a[:, None] - b + rng.normal(0, 0.5, runs)
        dice = 1.96 * 0.5 / np.sqrt(values.size)
        held.append(abs(values.mean()) < max(across_runs(values), dice))
    assert np.mean(held) > 0.925


def test_more_games_show_a_true_difference_four_times_in_five():
    games = 400 + more_games(400, 1.0, 1.96 * 20 / np.sqrt(400))
    means = np.random.default_rng(0).normal(1.0, 20 / np.sqrt(games), 5000)
    assert np.mean(means > 1.96 * 20 / np.sqrt(games)) == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize("deals", [1, 3, 10, 30, 300])
@pytest.mark.parametrize(("shape", "scale"), [(0.2, 2.5), (3, 7)], ids=["hard", "random"])
def test_points_lost(deals, shape, scale):
    rng = np.random.default_rng(0)
    held = coverage(
        lambda: rng.gamma(shape, scale, deals),
        shape * scale,
        lambda m: m.interval(np.inf),
        lambda: Mean(SURPRISE),
    )
    assert held > 0.925


def test_a_few_equal_results_are_not_certain():
    mean = Mean()
    mean.add(np.ones(3))
    assert mean.estimate().wilson() == pytest.approx([0.44, 1], abs=0.01)


@pytest.mark.slow
def test_equal_agents_seldom_get_a_verdict(size):
    seeds = range(size(20, long=80))
    verdicts = [compare("random", "random", "pawns=2", games=20, seed=s)["better"] for s in seeds]
    assert sum(map(bool, verdicts)) <= 0.05 * len(seeds)


@pytest.mark.slow
@pytest.mark.usefixtures("solved")
@pytest.mark.long
def test_real_grades_from_six_games():
    agent = load("normal")
    truth = grade(agent, games=4000, seed=1000)["points_lost"]
    intervals = [grade(agent, games=6, seed=seed)["interval"] for seed in range(40)]
    assert sum(low <= truth <= high for low, high in intervals) >= 37
