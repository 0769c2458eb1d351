"""A language model sits the exam: it reads each position in words, and names a pawn.

An answer that is no legal move counts as a fault, and a random move is played in its place.
"""

import argparse
import re

from transformers import pipeline

import ludo_agents
import ludo_env
from ludo_env.batch import States

QUESTION = "You play {color}. Which pawn do you move? Answer with its number alone."


class LanguageModel:
    def __init__(self, model: str) -> None:
        self.name = model
        self.chat = pipeline("text-generation", model)

    def answer(self, prompt: str) -> int | str:
        """The first number in the reply. Without one, the reply itself, for the list of faults."""
        messages = [{"role": "user", "content": prompt}]
        (result,) = self.chat(messages, max_new_tokens=24, do_sample=False)
        reply = result["generated_text"][-1]["content"]
        number = re.search(r"\d+", reply)
        return int(number[0]) if number else reply

    def moves(self, states: States) -> list[int | str]:
        """With this method, the object is an agent."""
        answers = []
        for row in range(len(states)):
            board = ludo_env.describe(states.rules(row), states.position(row), states.die[row])
            question = QUESTION.format(color=ludo_env.COLORS[states.turn[row]])
            answers.append(self.answer(f"{board}\n\n{question}"))
        return answers


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a chat model's name on Hugging Face, or its folder")
    parser.add_argument("--decisions", type=int, default=200)
    parser.add_argument("--rules", default="star", choices=("classic", "star", "open"))
    parser.add_argument("--players", type=int, default=2, choices=(2, 4))
    arguments = vars(parser.parse_args())
    try:
        agent = LanguageModel(arguments.pop("model"))
        print(ludo_agents.grade(agent, **arguments, on_fault="random", progress=True).report())
    except (OSError, ludo_env.LudoError) as error:
        raise SystemExit(error) from None
