"""The text of a rule set, such as `star,entry=one_or_six,no_six_bonus,pawns=2`."""

import re
from collections.abc import Mapping
from typing import Any

from ludo_env.engine.switches import HOUSE_RULES, PRESET_SWITCHES, PRESETS, SWITCHES
from ludo_env.errors import LudoError
from ludo_env.support.checks import brief, one_of, typed

MAX_TEXT = 1000
_BASES = PRESETS | {"none": ()}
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
        return name, not equals or _ANSWERS[one_of(value, f"value for {name}", _ANSWERS)]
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
    listed = any(given.get(name) for name in PRESET_SWITCHES)
    on = _BASES[given.pop("rule set", "none" if listed else "classic")]
    return {name: name in on for name in PRESET_SWITCHES} | given


def write_rules(values: Mapping[str, Any], by_preset: bool = False) -> str:
    """A mix that is no preset lists the switches that are on, or what differs from the nearest."""
    on = tuple(name for name in PRESET_SWITCHES if values[name])
    words, usual = [next((name for name in _BASES if _BASES[name] == on), ",".join(on))], {}
    if by_preset:
        words = [min(PRESETS, key=lambda name: len(set(on) ^ set(PRESETS[name])))]
        usual = {name: name in PRESETS[words[0]] for name in PRESET_SWITCHES}
    for name, default in (usual | {key: SWITCHES[key].default for key in HOUSE_RULES}).items():
        if (value := values[name]) != default:
            words.append({True: name, False: f"no_{name}"}.get(value, f"{name}={value}"))
    if values["pawns"] != 4:
        words.append(f"pawns={values['pawns']}")
    return ",".join(words)
