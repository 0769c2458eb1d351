"""Train a player by TD(lambda) self-play. Flags win over the --config file."""

import argparse
import shlex
from pathlib import Path

from ludo_cli.main import INTERRUPTED
from ludo_cli.terminal import harmless
from ludo_train import train
from ludo_train.settings import FIELDS, read_toml


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", required=True, type=Path, help="the run's folder")
    parser.add_argument("--resume", action="store_true", help="go on with the run in that folder")
    parser.add_argument("--config", type=Path, metavar="FILE.toml", help="a file of settings")
    group = parser.add_argument_group("settings")
    for name, setting in FIELDS.items():
        flag, default = "--" + name.replace("_", "-"), setting.default
        shown = " ".join(map(str, default)) if isinstance(default, tuple) else default
        text = setting.metadata["help"] + (f" (default {shown})" if default else "")
        if isinstance(default, bool):
            group.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
        elif isinstance(default, tuple):
            group.add_argument(flag, type=type(default[0]), nargs="+", metavar="N", help=text)
        else:
            words = "|".join(setting.metadata["allowed"]) if isinstance(default, str) else "N"
            group.add_argument(flag, type=type(default), metavar=words, help=text)


def run(arguments: argparse.Namespace) -> int:
    flags = {name: value for name in FIELDS if (value := getattr(arguments, name)) is not None}
    settings = read_toml(arguments.config) if arguments.config else {}
    if flags.keys() & {"minutes", "games"}:  # a bound on the command line replaces the file's
        settings |= {"minutes": 0, "games": 0}
    result = train(arguments.out, settings | flags, resume=arguments.resume, progress=True)
    if result["rank"] == 0:
        folder = harmless(shlex.quote(str(arguments.out)))
        print(
            f"{result['games']:,} games in {result['seconds'] / 60:.1f} minutes, saved in {folder}."
        )
        if result["finished"]:
            print(f"Rate it:  ludo arena {folder} heuristic heuristic heuristic --rules star")
            print(f"Play it:  ludo play --level {folder}")
        else:
            print(f"Stopped. Go on with:  ludo train --out {folder} --resume")
    return 0 if result["finished"] else INTERRUPTED
