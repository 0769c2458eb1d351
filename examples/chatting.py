"""What the examples for language models share: their messages, their flags, and the exam."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import Any

import ludo_agents
import ludo_env

PRESETS = ("classic", "star", "open")


def conversation(prompt: str, rules: str | None = None) -> list[dict[str, str]]:
    """A prompt has no rules in it. With the name of some, they become the system message."""
    system = [{"role": "system", "content": ludo_env.describe_rules(rules)}] if rules else []
    return [*system, {"role": "user", "content": prompt}]


def parser_for_a_model(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("model", help="a chat model's name, or its folder")
    parser.add_argument("--rules", default="star", choices=PRESETS)
    parser.add_argument("--players", type=int, default=2, choices=(2, 4))
    return parser


def parser_for_the_exam(description: str | None) -> ArgumentParser:
    parser = parser_for_a_model(description)
    parser.add_argument("--decisions", type=int, default=200)
    parser.add_argument("--max-tokens", type=int, default=1024, help="in a reply")
    parser.add_argument("--no-rules", action="store_true", help="do not tell the model the rules")
    parser.add_argument("--store", metavar="FILE.db", help="where the same command can resume")
    parser.add_argument("--csv", metavar="FILE", help="for each question, reply and cost")
    return parser


def sit_the_exam(make_agent: Callable[[str | None], Any], arguments: Namespace) -> None:
    """`make_agent` takes the rules to tell. A reply without a legal move counts as a fault."""
    try:
        result = ludo_agents.grade(
            make_agent(None if arguments.no_rules else arguments.rules),
            arguments.rules,
            players=arguments.players,
            decisions=arguments.decisions,
            on_fault="random",
            store=arguments.store,
            csv=arguments.csv,
            progress=True,
        )
    except (OSError, ludo_env.LudoError) as error:
        raise SystemExit(error) from None
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    print(result.report())
