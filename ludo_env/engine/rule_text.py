"""The text of a rule set, such as `star,entry=one_or_six,no_six_bonus,pawns=2`."""

import re
from collections.abc import Mapping
from typing import Any

from ludo_env.engine.switches import HOUSE_RULES, PRESET_SWITCHES, PRESETS, SWITCHES
from ludo_env.errors import LudoError
from ludo_env.support.checks import brief, one_of, typed

MAX_TEXT = 1000
_BASES = PRESETS | {"none": ()}  # the switches that are on, by the word that a text builds on
_USUAL = {name: SWITCHES[name].default for name in HOUSE_RULES} | {"pawns": 4}  # in every preset
_ANSWERS = dict.fromkeys(("true", "on", "yes", "1"), True)
_ANSWERS |= dict.fromkeys(("false", "off", "no", "0"), False)


def _setting(word: str) -> tuple[str, Any]:
    """A word as a keyword of `Rules` and its value; a preset as the value of "rule set"."""
    name, equals, value = word.partition("=")
    negations = {f"no_{key}": key for key, switch in SWITCHES.items() if switch.is_on_or_off}
    if not equals:
        name = one_of(name, "rule set", [*_BASES, *SWITCHES, *negations])
        if name in _BASES:
            return "rule set", name
        if name in negations:
            return negations[name], False
    name = one_of(name, "rule", [*SWITCHES, "pawns"])
    if name == "pawns":
        return name, int(value) if re.fullmatch("[0-9]{1,9}", value) else value
    if SWITCHES[name].is_on_or_off:
        if not equals:
            return name, True
        return name, _ANSWERS[one_of(value, f"value for {name}", _ANSWERS)]
    return name, one_of(value, f"value for {name}", SWITCHES[name].choices)


def read_rules(text: str) -> dict[str, Any]:
    """The keywords of `Rules` for a text."""
    spaced = typed(text, "rules, if not a Rules,", MAX_TEXT).replace(",", " ").replace(";", " ")
    given: dict[str, Any] = {}
    for word in re.sub(r"\s*=\s*", "=", spaced).split():
        name, value = _setting(word)
        if given.setdefault(name, value) != value:
            raise LudoError(f"{name} is given twice in {brief(text)}: as {given[name]} and {value}")
    if not given:
        raise LudoError(f"name one rule set, or the switches that are on, not {brief(text)}")
    # A list of presets' switches names all that are on. Anything else changes classic.
    lists_switches = any(given.get(name) for name in PRESET_SWITCHES)
    base = given.pop("rule set", "none" if lists_switches else "classic")
    return _switches_of(base) | given


def _switches_of(base: str) -> dict[str, bool]:
    """Whether each of the presets' switches is on."""
    return {name: name in _BASES[base] for name in PRESET_SWITCHES}


def _word(name: str, value: bool | int | str) -> str:
    if isinstance(value, bool):
        return name if value else f"no_{name}"
    return f"{name}={value}"


def _departures(values: Mapping[str, Any], usual: Mapping[str, Any]) -> list[str]:
    """A word for each rule in `usual` that has another value."""
    return [_word(name, values[name]) for name in usual if values[name] != usual[name]]


def write_rules(values: Mapping[str, Any]) -> str:
    """The fields of `Rules` as text. A mix that is no preset lists the switches that are on."""
    on = tuple(name for name in PRESET_SWITCHES if values[name])
    base = next((name for name in _BASES if _BASES[name] == on), ",".join(on))
    return ",".join([base, *_departures(values, _USUAL)])


def write_by_preset(values: Mapping[str, Any]) -> str:
    """The fields of `Rules` as text: the nearest preset and what differs from it."""
    on = {name for name in PRESET_SWITCHES if values[name]}
    nearest = min(PRESETS, key=lambda name: len(on ^ set(PRESETS[name])))
    return ",".join([nearest, *_departures(values, _switches_of(nearest) | _USUAL)])
