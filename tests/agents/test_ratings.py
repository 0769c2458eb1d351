"""A round robin's win rates, ratings and skills: each interval holds, and is not too wide."""

import itertools

import numpy as np
import pytest

from helpers import SHORT, long
from ludo_agents import arena
from ludo_agents.players.spec import FURTHEST_SKILL
from ludo_agents.stats.intervals import SURPRISE, Z, surprise_without_luck
from ludo_agents.stats.meetings import Meetings
from ludo_agents.stats.ratings import SCALE, Fit
from ludo_agents.stats.skills import UNKNOWN, skills
from ludo_agents.tournament.schedule import Schedule

MOST_WIDTH = 1.25  # times the true spread


def shares(strengths, group):
    odds = np.exp(np.asarray(strengths, float)[list(group)])
    return odds / odds.sum()


def played(rng, strengths, groups, deals, luck=True):
    """Without luck, a deal's results lie close to their means."""
    meetings = Meetings(len(strengths), SURPRISE if luck else surprise_without_luck(False))
    for group in groups:
        size, means = len(group), shares(strengths, group)
        results = rng.multinomial(size, means, deals) / size
        if not luck:
            noise = 0.1 * rng.standard_t(6, (deals, size))
            results = means + noise - noise.mean(axis=1, keepdims=True)
        meetings.add(group, results)
    return meetings


def every_group(agents, seats):
    return list(itertools.combinations(range(agents), seats))


def held_and_width(estimates, intervals, truth):
    """By agent: the share of the trials that hold the truth, and the width over the true spread."""
    low, high = np.moveaxis(np.array(intervals), -1, 0)
    held = ((low <= truth) & (truth <= high)).mean(axis=0)
    return held, (high - low).mean(axis=0) / (2 * Z * np.std(estimates, axis=0, ddof=1))


FIELDS = [([0, 0, 0], 2), ([-1.6, 0.3, 1.3], 2), ([-1, 0, 0.2, 0.8], 3), ([-2, -1, 0, 1, 2], 2)]
QUICK = (1, 2, True), (2, 200, True), (2, 20, False)


@pytest.mark.parametrize(
    ("strengths", "seats", "deals", "luck"),
    [
        pytest.param(
            *field, deals, luck, marks=() if (index, deals, luck) in QUICK else pytest.mark.long
        )
        for index, field in enumerate(FIELDS)
        for deals in (1, 2, 5, 20, 200)
        for luck in (True, False)
    ],
)
def test_win_rates_and_ratings(strengths, seats, deals, luck):
    rng, agents = np.random.default_rng(0), range(len(strengths))
    groups = every_group(len(strengths), seats)
    fits = [Fit(played(rng, strengths, groups, deals, luck)) for _ in range(300)]

    ratings = [fit.ratings() for fit in fits]
    of_ratings = held_and_width(
        [rating.values for rating in ratings],
        [[rating.interval(agent) for agent in agents] for rating in ratings],
        SCALE * np.array(strengths),
    )
    rates = [[fit.win_rate(agent) for agent in agents] for fit in fits]
    of_rates = held_and_width(
        [[rate.value for rate in trial] for trial in rates],
        [[rate.wilson() if luck else rate.student() for rate in trial] for trial in rates],
        [np.mean([shares(strengths, g)[g.index(a)] for g in groups if a in g]) for a in agents],
    )
    for held, width in (of_ratings, of_rates):
        assert held.min() > 0.9
        assert held.mean() > 0.93
        assert deals < 20 or width.max() < MOST_WIDTH


def test_a_circle_of_agents_does_not_widen_the_intervals():
    """Each beats the next nine times in ten, which no rating can say."""
    rng, fits = np.random.default_rng(0), []
    for _ in range(300):
        meetings = Meetings(3, SURPRISE)
        for group, rate in {(0, 1): 0.9, (1, 2): 0.9, (0, 2): 0.1}.items():
            meetings.add(group, rng.multinomial(2, [rate, 1 - rate], 50) / 2)
        fits.append(Fit(meetings))
    ratings = [fit.ratings() for fit in fits]
    rates = [fit.win_rate(0) for fit in fits]
    for held, width in (
        held_and_width([r.values[0] for r in ratings], [r.interval(0) for r in ratings], 0),
        held_and_width([rate.value for rate in rates], [rate.wilson() for rate in rates], 0.5),
    ):
        assert held > 0.92
        assert width < MOST_WIDTH


@pytest.mark.parametrize(
    ("agents", "seats", "games"), [(60, (0, 2), 600), long(30, (0, 1, 2, 3), 3000)]
)
def test_ratings_from_a_sample_of_the_groups(agents, seats, games, size):
    rng, held = np.random.default_rng(0), []
    for seed in range(size(5, long=50)):
        strengths = rng.normal(0, 0.6, agents)
        groups = Schedule(range(agents), seats, False, games, seed).groups
        ratings = Fit(played(rng, strengths, groups, 1)).ratings()
        low, high = np.array([ratings.interval(agent) for agent in range(agents)]).T
        truth = SCALE * (strengths - strengths.mean())
        held.append((low <= truth) & (truth <= high))
    assert np.mean(held) > 0.92


def test_an_agent_without_games_does_not_blur_the_others_ratings():
    found = []
    for strengths in ([1, 0], [1, 0, 0, 0, 0]):
        fit = Fit(played(np.random.default_rng(0), strengths, [(0, 1)], 100))
        found.append(fit.ratings().interval(0))
    assert found[0] == pytest.approx(found[1])
    assert fit.win_rate(4) is None


def test_results_without_luck_beyond_what_is_possible_leave_the_ratings_sane():
    meetings = Meetings(2, 0.1)
    meetings.add((0, 1), np.tile([1.02, -0.02], (500, 1)))
    assert 500 < Fit(meetings).ratings().values[0] < 1000


def test_sums_are_the_same_in_any_order_and_batches():
    results = np.random.default_rng(0).normal(0.3, 0.2, (999, 3))
    whole, parts = Meetings(3, 0.1), Meetings(3, 0.1)
    whole.add((0, 1, 2), results)
    for part in np.array_split(results[::-1], 31):
        parts.add((0, 1, 2), part)
    ((one,), (other,)) = whole, parts
    assert np.array_equal(one.deviations, other.deviations)
    assert one.deviations == pytest.approx(998 * np.cov(results.T), rel=1e-5)
    assert one.totals == pytest.approx(results.sum(axis=0))


@pytest.mark.parametrize(
    ("dial", "seats", "deals", "luck"),
    [
        ((20, 80), 3, 300, True),
        ((0, 50, 100), 2, 30, False),
        long((20, 80), 2, 300, True),
        long((20, 80), 3, 20, True),
        long((40, 60), 2, 100, True),
        long((0, 30, 60, 90), 4, 300, False),
    ],
)
@pytest.mark.parametrize("truth", [-30, long(55), long(130)])
def test_skills(truth, dial, seats, deals, luck):
    rng, found = np.random.default_rng(0), []
    strengths = 3.4 / SCALE * np.array([truth, *dial])
    for _ in range(300):
        meetings = played(rng, strengths, every_group(len(strengths), seats), deals, luck)
        found.append(skills(Fit(meetings).ratings(), dict(enumerate(dial, 1)))[0])
    values = [skill.value for skill in found if skill.value is not None]
    held, width = held_and_width(values, [skill.interval for skill in found], truth)
    assert held > 0.92
    if np.ptp(dial) > 50 and deals > 20:
        assert width < MOST_WIDTH
        assert np.median(values) == pytest.approx(truth, abs=2)


def test_a_line_that_does_not_clearly_rise_says_nothing():
    def first_skill(strengths):
        meetings = Meetings(3, SURPRISE)
        meetings.add((0, 1, 2), np.tile(shares(strengths, (0, 1, 2)), (3, 1)))
        return skills(Fit(meetings).ratings(), {1: 20, 2: 80})[0]

    assert first_skill([0, 0.1, -0.1]) == UNKNOWN
    assert first_skill([0, -0.1, 0.1]) == (
        pytest.approx(50, abs=1),
        [-FURTHEST_SKILL, FURTHEST_SKILL],
    )


@pytest.mark.slow
@pytest.mark.parametrize("judge", [None, long("swift")])
def test_real_round_robins(judge, size):
    """The truth is the mean of all the arenas. With a judge, the luck is taken out."""
    agents = ["random", "heuristic", "skill:0", "skill:100"]
    rules = size(f"star,{SHORT}", long="star")
    games = size(60, long=600)
    seeds = size(30, long=80)
    arenas = [
        arena(agents, rules, games, seed, players=2, judge=judge)["agents"] for seed in range(seeds)
    ]
    rates = [[entry.get("without_luck", entry) for entry in entries] for entries in arenas]
    checks = [(rates, "win_rate", "interval"), (arenas, "rating", "rating_interval")]
    if size(False, long=True):
        checks.append(([entries[:2] for entries in arenas], "skill", "skill_interval"))
    for results, key, interval in checks:
        values = [[entry[key] for entry in entries] for entries in results]
        intervals = [[entry[interval] for entry in entries] for entries in results]
        held, width = held_and_width(values, intervals, np.mean(values, axis=0))
        assert held.mean() > size(0.89, long=0.92), key
        assert width.mean() < MOST_WIDTH, key
