"""A chat model behind any OpenAI-compatible server sits the exam.

The client reads its key from OPENAI_API_KEY, and its address from OPENAI_BASE_URL or --url.
"""

import os
from concurrent.futures import ThreadPoolExecutor

from chatting import conversation, parser_for_the_exam, sit_the_exam
from openai import OpenAI

RETRIES = 6  # the client waits longer before each. If all fail, the exam stops.


class ServedModel:
    def __init__(
        self,
        model: str,
        rules: str | None = None,
        max_tokens: int = 1024,
        url: str | None = None,
        concurrency: int = 8,
    ) -> None:
        self.name = model
        self.rules = rules
        self.max_tokens = max_tokens
        self.concurrency = concurrency
        key = os.environ.get("OPENAI_API_KEY") or "none"  # a server of one's own needs none
        self.client = OpenAI(base_url=url, api_key=key, max_retries=RETRIES)

    def respond(self, prompts: list[str]) -> list[str]:
        """With this method, the object is an agent. What it raises is never scored."""
        with ThreadPoolExecutor(self.concurrency) as pool:
            return list(pool.map(self.reply_to, prompts))

    def reply_to(self, prompt: str) -> str:
        completion = self.client.chat.completions.create(
            model=self.name,
            messages=conversation(prompt, self.rules),
            max_completion_tokens=self.max_tokens,
        )
        # There is no content where the model has spent all its tokens on thinking.
        return completion.choices[0].message.content or ""


if __name__ == "__main__":
    parser = parser_for_the_exam(__doc__)
    parser.add_argument("--url", help="such as http://localhost:8000/v1")
    parser.add_argument("--concurrency", type=int, default=8, help="requests at a time")
    arguments = parser.parse_args()
    how = arguments.max_tokens, arguments.url, arguments.concurrency
    sit_the_exam(lambda rules: ServedModel(arguments.model, rules, *how), arguments)
