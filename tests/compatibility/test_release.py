"""Programs written against the release keep working, and see the same games."""

import json

import pytest

from compatibility import scenarios

RELEASE = json.loads(scenarios.RECORDED.read_text())
EXACT, CLOSE = scenarios.exact(), scenarios.close()
# Interpreted, these take seconds each. The compiled tier covers them.
HEAVY = ("moves expert", "moves perfect", "vector against", "perfect", "expert", "batch blocks")


def tiers(names):
    for index, name in enumerate(names):
        yield pytest.param(name, marks=pytest.mark.slow, id=f"{name}, compiled")
        if not name.startswith(HEAVY) and (index % 3 == 0 or " from " in name):
            yield pytest.param(name, id=f"{name}, interpreted")


def test_every_name_and_argument_is_in_its_place():
    surface = scenarios.surface()
    assert not RELEASE["surface"].keys() - surface.keys()
    for name, released in RELEASE["surface"].items():
        if released is not None:
            by_position = [argument for argument in released if argument[1]]
            assert surface[name][: len(by_position)] == by_position, name
            defaults = {key: default for key, _, default in surface[name]}
            assert {key: default for key, _, default in released}.items() <= defaults.items(), name
            added = defaults.keys() - {key for key, *_ in released}
            assert all(defaults[key] is not None for key in added), name


def test_every_flag_exists():
    flags = scenarios.flags()
    for command, released in RELEASE["flags"].items():
        assert set(released) <= set(flags[command]), command


@pytest.mark.slow
@pytest.mark.usefixtures("solved")
def test_every_json_key_and_csv_column_exists():
    assert set(RELEASE["json"]) <= set(scenarios.json_keys())


def test_rules_have_the_same_text():
    assert scenarios.rule_texts() == RELEASE["rules"]


@pytest.mark.parametrize("name", list(tiers(RELEASE["exact"])))
def test_seeded_runs_are_the_same_to_the_bit(name):
    assert EXACT[name]() == RELEASE["exact"][name]


@pytest.mark.parametrize("name", list(tiers(RELEASE["close"])))
def test_chances_are_the_same_to_five_places(name):
    assert CLOSE[name]() == pytest.approx(RELEASE["close"][name], abs=5e-6)
