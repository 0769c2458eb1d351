"""Programs written against a release keep working, and see the same games."""

import functools

import numpy as np
import pytest

from compatibility import release_18c710a, release_3419bd8, release_f63fa60, scenarios

RELEASES = {"18c710a": release_18c710a, "f63fa60": release_f63fa60, "3419bd8": release_3419bd8}
RECORDED = {commit: scenarios.recorded(release) for commit, release in RELEASES.items()}
# Interpreted, these take seconds each. The compiled tier covers them.
HEAVY = (
    *("moves expert ", "moves perfect", "vector against", "perfect", "expert", "batch blocks"),
    *("whole games", "features", "single with", "arena", "compare", "grade"),
    *("moves master", "rollout"),
)
# Defaults that are written in another way now, as `docs/upgrading.md` says.
NEW_DEFAULTS = {
    ("ludo_agents:grade", "rules"): "None",
    ("ludo_agents:arena", "seed"): "'auto'",
    ("ludo_agents:ValueAgent.move_chances", "positions"): "None",
    ("ludo_agents:ValueAgent.move_chances", "dice"): "None",
}
# What was recorded, and has since changed on purpose.
REPLACED = (
    "arena of three",  # a round robin: only single groups keep their dice
    "exam",  # its second edition has other questions
    "weights exam-1",
)
each_release = pytest.mark.parametrize("commit", RELEASES)


@functools.cache
def cases(commit, kind):
    return getattr(RELEASES[commit], kind)()


def tiers(kind):
    for commit, recorded in RECORDED.items():
        for index, name in enumerate(recorded[kind]):
            if name in REPLACED:
                continue
            case = functools.partial(pytest.param, commit, name)
            # The quick suite leaves out most whole games of generation 1, Expert and Master.
            is_extra = "whole games" in name and ("-1 " in name or "expert" in name) and index % 5
            is_extra = is_extra or ("moves master" in name and "open 2" not in name)
            marks = [pytest.mark.slow, *[pytest.mark.long] * bool(is_extra)]
            yield case(marks=marks, id=f"{commit} {name}, compiled")
            if not name.startswith(HEAVY):
                is_quick = index % 18 == 0 or " from " in name
                marks = () if is_quick else pytest.mark.long
                yield case(marks=marks, id=f"{commit} {name}, interpreted")


@each_release
def test_every_name_and_argument_is_in_its_place(commit):
    surface = RELEASES[commit].surface()
    assert not RECORDED[commit]["surface"].keys() - surface.keys()
    for name, released in RECORDED[commit]["surface"].items():
        if released is not None:
            released = [
                [key, by_position, NEW_DEFAULTS.get((name, key), default)]
                for key, by_position, default in released
            ]
            by_position = [argument for argument in released if argument[1]]
            assert surface[name][: len(by_position)] == by_position, name
            defaults = {key: default for key, _, default in surface[name]}
            assert {key: default for key, _, default in released}.items() <= defaults.items(), name
            added = defaults.keys() - {key for key, *_ in released}
            assert all(defaults[key] is not None for key in added), name


@each_release
def test_every_flag_exists(commit):
    flags = scenarios.flags(RECORDED[commit]["flags"])
    for command, released in RECORDED[commit]["flags"].items():
        assert set(released) <= set(flags[command]), command


@each_release
@pytest.mark.slow
@pytest.mark.usefixtures("solved")
@pytest.mark.usefixtures("no_word_on_luck")
def test_every_json_key_and_csv_column_exists(commit):
    assert set(RECORDED[commit]["json"]) <= set(RELEASES[commit].json_keys())


@each_release
def test_rules_have_the_same_text(commit):
    assert RELEASES[commit].rule_texts() == RECORDED[commit]["rules"]


@pytest.mark.parametrize(("commit", "name"), list(tiers("exact")))
def test_seeded_runs_are_the_same_to_the_bit(commit, name):
    assert cases(commit, "exact")[name]() == RECORDED[commit]["exact"][name]


@pytest.mark.parametrize(("commit", "name"), list(tiers("close")))
def test_chances_are_the_same_to_five_places(commit, name):
    assert cases(commit, "close")[name]() == pytest.approx(
        RECORDED[commit]["close"][name], abs=5e-6
    )


@pytest.mark.slow
@pytest.mark.long
def test_the_pinned_games_use_every_feature():
    """A column that is always zero there could change unnoticed."""
    tables = release_f63fa60.PLAYERS_TABLES
    used = [release_f63fa60.features_of(3, *table).any(axis=(0, 1)) for table in tables]
    reserved = range(198, 208)  # for house rules to come
    assert np.flatnonzero(~np.any(used, axis=0)).tolist() == list(reserved)
