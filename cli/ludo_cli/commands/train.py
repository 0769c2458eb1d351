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
    _add_settings(parser)


def _add_settings(parser: argparse.ArgumentParser) -> None:
    """A flag for each field of `Settings`. One that is not given is None, so the file holds."""
    group = parser.add_argument_group("settings")
    for name, setting in FIELDS.items():
        flag = "--" + name.replace("_", "-")
        default = setting.default
        item_type = setting.metadata["item"]
        text = setting.metadata["help"]
        if default:
            shown = " ".join(map(str, default)) if isinstance(default, tuple) else default
            text += f" (default {shown})"
        if item_type is bool:
            group.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
            continue
        metavar = "N"
        if item_type is str:
            metavar = "|".join(setting.metadata["allowed"]) or "NAME"
        nargs = "+" if isinstance(default, tuple) else None
        group.add_argument(flag, type=item_type, nargs=nargs, metavar=metavar, help=text)


def _given_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    values = {name: getattr(arguments, name) for name in FIELDS}
    return {name: value for name, value in values.items() if value is not None}


def _as_words(name: str, value: Any) -> list[Any]:
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return [f"--{flag}" if value else f"--no-{flag}"]
    return [f"--{flag}", *(value if isinstance(value, list) else [value])]


def _code_flags(arguments: argparse.Namespace, settings: dict[str, Any]) -> list[str]:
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
    words: list[Any] = ["train", "--out", arguments.out, "--resume"]
    if recipe.stages:  # the stages to come have no saved settings yet
        words += ["--config", arguments.config, *_code_flags(arguments, {})]
        for name, value in _given_settings(arguments).items():
            words += _as_words(name, value)
    else:
        words += _code_flags(arguments, recipe.shared)
    print(f"Stopped. Go on with:  {_command(*words)}")


def _agent_name(arguments: argparse.Namespace, encoder: str) -> str:
    """The trained player as other commands take it, with any code that it needs."""
    agent = path_text(arguments.out)
    if arguments.model:
        agent += f"@model={arguments.model}"
    if Spec(encoder).runs_code:
        agent += f"@encoder={encoder}"
    return agent


def _rating_command(agent: str, settings: Settings, init: str) -> str:
    """Against its first opponent, or else the level that it began as, or else the heuristic."""
    rules, players = judged_setups(settings)[0]
    rival = init if Spec.parse(init).level else ""
    if settings.opponents:
        rival = settings.opponents[0]
    if rival:
        return _command("compare", agent, rival, "--rules", rules, "--players", players)
    others = ["heuristic"] * (1 if rules.teams else players - 1)
    return _command("arena", agent, *others, "--rules", rules)


def _say_how_to_use(arguments: argparse.Namespace, recipe: Recipe) -> None:
    if recipe.stages:
        last_stage = recipe.player_stages[-1]
        last_run = arguments.out / last_stage
        given = recipe.settings(arguments.out)[last_stage]
    else:
        last_run = arguments.out
        given = recipe.shared
    settings = Settings.load(last_run / folders.SETTINGS)
    agent = _agent_name(arguments, given.get("encoder", ""))
    init = recipe.shared.get("init", settings.init)
    print(f"Rate it:  {_rating_command(agent, settings, init)}")
    print(f"Play it:  {_command('play', '--level', agent)}")


def _train_all(arguments: argparse.Namespace, recipe: Recipe, is_leader: bool) -> bool:
    """Train the one run, or each stage's. Returns whether all have finished."""

    def train_one(out: Path, settings: dict[str, Any]) -> bool:
        result = train(
            out,
            settings,
            progress=True,
            model=arguments.model,
            resume=arguments.resume,
            resume_or_start=arguments.resume_or_start or bool(recipe.stages),
        )
        if is_leader:
            minutes = result["seconds"] / 60
            print(f"{result['games']:,} games in {minutes:.1f} minutes, saved in {harmless(out)}.")
        return bool(result["finished"])

    if not recipe.stages:
        return train_one(arguments.out, recipe.shared)
    require_pytorch()
    from ludo_train.runs.stages import train_stages

    resume = None if arguments.resume_or_start else arguments.resume
    return train_stages(recipe, arguments.out, arguments.model, resume, train_one)


def run(arguments: argparse.Namespace) -> int:
    recipe = Recipe.load(arguments.config) if arguments.config else Recipe({}, {}, {})
    recipe = recipe.with_flags(_given_settings(arguments))
    is_leader = os.environ.get("RANK", "0") == "0"  # under torchrun, only one process speaks
    try:
        finished = _train_all(arguments, recipe, is_leader)
    except (KeyboardInterrupt, Terminated):
        first_run = arguments.out / next(iter(recipe.stages)) if recipe.stages else arguments.out
        if is_leader and folders.exists(first_run):
            _say_how_to_resume(arguments, recipe)
        raise
    if not finished:
        if is_leader:
            _say_how_to_resume(arguments, recipe)
        return status_of(KeyboardInterrupt())
    if is_leader:
        _say_how_to_use(arguments, recipe)
    return 0
