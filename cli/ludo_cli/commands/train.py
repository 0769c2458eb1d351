"""Train a player by self-play with TD(lambda), or from a teacher. You can stop it at any time, and
resume. Every setting is also a key of the --config file; a flag wins over the file.

Examples:
  ludo train --out runs/first --minutes 5
  ludo train --out runs/first --resume --minutes 10
  ludo train --out runs/duel --init hard --rules star --players 2
  ludo train --out runs/student --teacher hard --minutes 2
"""

import argparse
import os
from pathlib import Path
from typing import Any

from ludo_agents.players.spec import Spec, path_text
from ludo_cli.stopping import Terminated, status_of
from ludo_env.support.checks import harmless
from ludo_env.support.shell import command_line
from ludo_train import Settings, train
from ludo_train.launch import require_pytorch
from ludo_train.runs import folders
from ludo_train.settings.fields import FIELDS
from ludo_train.settings.recipe import Recipe
from ludo_train.settings.setups import judged_setups


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        required=True,
        type=Path,
        help="the folder for the run's player, checkpoint and logs",
    )
    again = parser.add_mutually_exclusive_group()
    again.add_argument("--resume", action="store_true", help="go on with the run in that folder")
    again.add_argument(
        "--resume-or-start",
        action="store_true",
        help="go on if the folder holds a run, and else start one: for jobs that are restarted",
    )
    parser.add_argument(
        "--config",
        type=Path,
        metavar="FILE.toml",
        help="a file of settings, or a recipe with stages",
    )
    parser.add_argument("--model", metavar="FILE.py:NAME", help="your own torch.nn.Module")
    group = parser.add_argument_group("settings")
    for name, setting in FIELDS.items():
        flag = "--" + name.replace("_", "-")
        default, item = setting.default, setting.metadata["item"]
        shown = " ".join(map(str, default)) if isinstance(default, tuple) else default
        text = setting.metadata["help"] + (f" (default {shown})" if default else "")
        words = ("|".join(setting.metadata["allowed"]) or "NAME") if item is str else "N"
        if item is bool:
            group.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
        else:
            count = "+" if isinstance(default, tuple) else None
            group.add_argument(flag, type=item, nargs=count, metavar=words, help=text)


def _flags(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in FIELDS if (value := getattr(arguments, name)) is not None}


def _as_words(name: str, value: Any) -> list[Any]:
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return [f"--{flag}" if value else f"--no-{flag}"]
    return [f"--{flag}", *(value if isinstance(value, list) else [value])]


def _again(arguments: argparse.Namespace, settings: dict[str, Any]) -> list[str]:
    """The flags that name code, which a resumed run must be given again."""
    words = ["--model", arguments.model] if arguments.model else []
    if Spec(settings.get("encoder", "")).runs_code:
        words += ["--encoder", settings["encoder"]]
    if any(Spec.parse(name).runs_code for name in settings.get("opponents", ())):
        words += ["--opponents", *settings["opponents"]]
    if Spec.parse(settings.get("teacher", "")).runs_code:
        words += ["--teacher", settings["teacher"]]
    return words


def _command(*words: object) -> str:
    return harmless(command_line("ludo", *words))


def _say_how_to_resume(arguments: argparse.Namespace, recipe: Recipe) -> None:
    words: list[Any] = _again(arguments, recipe.shared)
    if recipe.stages:  # the stages to come have no saved settings yet
        words = ["--config", arguments.config, *_again(arguments, {})]
        for name, value in _flags(arguments).items():
            words += _as_words(name, value)
    print(f"Stopped. Go on with:  {_command('train', '--out', arguments.out, '--resume', *words)}")


def _say_how_to_use(arguments: argparse.Namespace, recipe: Recipe) -> None:
    given, last_run = recipe.shared, arguments.out.joinpath(*recipe.player_stages[-1:])
    if recipe.stages:
        given = recipe.settings(arguments.out)[recipe.player_stages[-1]]
    settings = Settings.load(last_run / folders.SETTINGS)
    agent = path_text(arguments.out) + f"@model={arguments.model}" * bool(arguments.model)
    agent += f"@encoder={given.get('encoder')}" * Spec(given.get("encoder", "")).runs_code
    rules, players = judged_setups(settings)[0]
    init = recipe.shared.get("init", settings.init)
    if rival := next(iter(settings.opponents), init if Spec.parse(init).level else ""):
        words = ["compare", agent, rival, "--rules", rules, "--players", players]
    else:
        others = ["heuristic"] * (1 if rules.teams else players - 1)
        words = ["arena", agent, *others, "--rules", rules]
    print(f"Rate it:  {_command(*words)}")
    print(f"Play it:  {_command('play', '--level', agent)}")


def run(arguments: argparse.Namespace) -> int:
    recipe = Recipe.load(arguments.config) if arguments.config else Recipe({}, {}, {})
    recipe, leads = recipe.with_flags(_flags(arguments)), os.environ.get("RANK", "0") == "0"
    either = arguments.resume_or_start

    def train_one(out: Path, settings: dict[str, Any]) -> bool:
        again = {"resume": arguments.resume, "resume_or_start": either or bool(recipe.stages)}
        result = train(out, settings, progress=True, model=arguments.model, **again)
        if leads:
            minutes = result["seconds"] / 60
            print(f"{result['games']:,} games in {minutes:.1f} minutes, saved in {harmless(out)}.")
        return bool(result["finished"])

    try:
        if recipe.stages:
            require_pytorch()
            from ludo_train.runs.stages import train_stages

            resume = None if either else arguments.resume
            finished = train_stages(recipe, arguments.out, arguments.model, resume, train_one)
        else:
            finished = train_one(arguments.out, recipe.shared)
    except (KeyboardInterrupt, Terminated):
        first_run = arguments.out.joinpath(*list(recipe.stages)[:1])
        if leads and folders.exists(first_run):
            _say_how_to_resume(arguments, recipe)
        raise
    if leads:
        (_say_how_to_use if finished else _say_how_to_resume)(arguments, recipe)
    return 0 if finished else status_of(KeyboardInterrupt())
