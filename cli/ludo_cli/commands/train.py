"""Train a player by TD(lambda) self-play. Flags win over the --config file."""

import argparse
import os
import shlex
from pathlib import Path
from typing import Any

from ludo_agents.players.catalog import runs_code, shipped_name
from ludo_agents.players.importing import names_code
from ludo_cli.stopping import Terminated, status_of
from ludo_env.support.checks import harmless
from ludo_train import Settings, train
from ludo_train import run as run_folder
from ludo_train.settings import FIELDS, read_toml
from ludo_train.tables import judged_tables


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", required=True, type=Path, help="the run's folder")
    parser.add_argument("--resume", action="store_true", help="go on with the run in that folder")
    parser.add_argument("--config", type=Path, metavar="FILE.toml", help="a file of settings")
    parser.add_argument("--model", metavar="FILE.py:NAME", help="your own torch.nn.Module")
    group = parser.add_argument_group("settings")
    for name, setting in FIELDS.items():
        flag, default, item = (
            "--" + name.replace("_", "-"),
            setting.default,
            setting.metadata["item"],
        )
        shown = " ".join(map(str, default)) if isinstance(default, tuple) else default
        text = setting.metadata["help"] + (f" (default {shown})" if default else "")
        words = ("|".join(setting.metadata["allowed"]) or "NAME") if item is str else "N"
        if item is bool:
            group.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
        else:
            count = "+" if isinstance(default, tuple) else None
            group.add_argument(flag, type=item, nargs=count, metavar=words, help=text)


def _again(arguments: argparse.Namespace, settings: dict[str, Any]) -> list[str]:
    """The flags that name code, which a resumed run must be given again."""
    words = ["--model", arguments.model] if arguments.model else []
    if names_code(settings.get("encoder", "")):
        words += ["--encoder", settings["encoder"]]
    if any(map(runs_code, settings.get("opponents", ()))):
        words += ["--opponents", *settings["opponents"]]
    return words


def _say_what_is_next(arguments: argparse.Namespace, given: dict[str, Any], finished: bool) -> None:
    def command(*words: object) -> str:
        return harmless(shlex.join(["ludo", *map(str, words)]))

    if not finished:
        resume = command("train", "--out", arguments.out, "--resume", *_again(arguments, given))
        print(f"Stopped. Go on with:  {resume}")
        return
    settings = Settings.load(arguments.out / run_folder.SETTINGS)
    agent = f"{arguments.out}" + f"@model={arguments.model}" * bool(arguments.model)
    agent += f"@encoder={given.get('encoder')}" * names_code(given.get("encoder", ""))
    rules, players = judged_tables(settings)[0]
    if rival := next(
        iter(settings.opponents), settings.init if shipped_name(settings.init) else ""
    ):
        print(
            f"Rate it:  {command('compare', agent, rival, '--rules', rules, '--players', players)}"
        )
    else:
        others = ["heuristic"] * (1 if rules.teams else players - 1)
        print(f"Rate it:  {command('arena', agent, *others, '--rules', rules)}")
    print(f"Play it:  {command('play', '--level', agent)}")


def run(arguments: argparse.Namespace) -> int:
    flags = {name: value for name in FIELDS if (value := getattr(arguments, name)) is not None}
    settings = read_toml(arguments.config) if arguments.config else {}
    if flags.keys() & {"minutes", "games"}:  # a bound on the command line replaces the file's
        settings |= {"minutes": 0, "games": 0}
    given, out = settings | flags, arguments.out
    try:
        result = train(out, given, resume=arguments.resume, progress=True, model=arguments.model)
    except (KeyboardInterrupt, Terminated):
        if (out / run_folder.CHECKPOINT).exists() and os.environ.get("RANK", "0") == "0":
            _say_what_is_next(arguments, given, finished=False)
        raise
    if result["rank"] == 0:
        minutes = result["seconds"] / 60
        print(f"{result['games']:,} games in {minutes:.1f} minutes, saved in {harmless(out)}.")
        _say_what_is_next(arguments, given, result["finished"])
    return 0 if result["finished"] else status_of(KeyboardInterrupt())
