"""Stand-ins for language models. They read only the prompt."""

import re


def listed_pawns(prompt):
    """The first pawn of each move's line."""
    return [int(pawn) for pawn in re.findall(r"(?m)^- Pawn (\d)", prompt)]


class Chat:
    """It takes the move at one place in the list. After so many prompts, it raises."""

    def __init__(self, place=0, fails_after=None, error=KeyboardInterrupt):
        self.place = place
        self.fails_after = fails_after
        self.error = error
        self.calls = []  # the prompts of each that it answered

    @property
    def prompts(self):
        return [prompt for call in self.calls for prompt in call]

    def reply_to(self, prompt):
        return f"With the 1 that I rolled,\nI move pawn {listed_pawns(prompt)[self.place]}."

    def respond(self, prompts):
        if self.fails_after is not None and len(self.prompts) + len(prompts) > self.fails_after:
            raise self.error("the server is down")
        self.calls.append(prompts)
        return [self.reply_to(prompt) for prompt in prompts]


class Moody(Chat):
    """Where it could capture, it rambles. With a 6, it names a pawn that does not exist."""

    def reply_to(self, prompt):
        if "captures" in prompt:
            return '=1+1, "what a game"\x1b[2J \ud83d'
        return "Pawn 7" if "rolled a 6" in prompt else super().reply_to(prompt)


class Down:
    def respond(self, prompts):
        raise ConnectionError("the server is down")
