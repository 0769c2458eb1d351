"""The rows of a menu that choose the rules: a preset, the pawns, and under Custom every switch."""

from dataclasses import replace
from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical

from ludo_cli.coach import guide
from ludo_cli.screen.widgets.menu import ON_OFF, Setting
from ludo_env import Rules
from ludo_env.engine.switches import PRESETS, SWITCHES

CUSTOM = "custom"
RULE_SETS = guide.PRESETS | {
    CUSTOM: "Choose each rule yourself: blocks, safe squares, teams and more."
}


def _preset(rules: Rules) -> str:
    """The name of the preset with these switches, whatever the number of pawns."""
    usual = replace(rules, pawns=4)
    return next((name for name in PRESETS if Rules.preset(name) == usual), CUSTOM)


def _switch_row(name: str, current: Any) -> Setting:
    switch = SWITCHES[name]
    shown = {value: ON_OFF.get(value) or value.replace("_", " ") for value in switch.choices}

    def meaning(value: Any) -> str:
        return switch.choices[value].sentence or f"If on: {switch.choices[True].sentence}"

    return Setting(name, switch.title, shown, current, meaning)


class RuleRows(Vertical):
    def __init__(self, rules: Rules) -> None:
        super().__init__()
        presets = {name: name.title() for name in RULE_SETS}
        counts = {n: str(n) for n in range(1, 5)}
        self.preset = Setting("preset", "Rules", presets, _preset(rules), RULE_SETS.__getitem__)
        fewer = "For each player. Fewer is quicker."
        self.rows = {"pawns": Setting("pawns", "Pawns", counts, rules.pawns, fewer)}
        self.rows |= {name: _switch_row(name, getattr(rules, name)) for name in SWITCHES}

    def _show_switches(self) -> None:
        for name in SWITCHES:
            self.rows[name].display = self.preset.value == CUSTOM

    def compose(self) -> ComposeResult:
        self._show_switches()
        return self.preset, *self.rows.values()

    @property
    def rules(self) -> Rules:
        return Rules(**{name: row.value for name, row in self.rows.items()})

    def on_setting_changed(self, event: Setting.Changed) -> None:
        if event.setting is self.preset and self.preset.value != CUSTOM:
            for name in SWITCHES:
                self.rows[name].value = getattr(Rules.preset(self.preset.value), name)
        self._show_switches()
        self.query(Setting).refresh()
