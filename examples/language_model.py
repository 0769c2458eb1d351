"""A chat model from `transformers` sits the exam."""

import torch
from chatting import conversation, parser_for_the_exam, sit_the_exam
from transformers import pipeline

BATCH = 8  # prompts that the model answers together


class LanguageModel:
    def __init__(self, model: str, rules: str | None = None, max_tokens: int = 1024) -> None:
        self.name = model
        self.rules = rules
        self.chat = pipeline(
            "text-generation",
            model,
            dtype="auto" if torch.cuda.is_available() else torch.float32,  # on a CPU, the quickest
            batch_size=BATCH,
            max_new_tokens=max_tokens,
            do_sample=False,
        )
        tokenizer = self.chat.tokenizer
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token

    def respond(self, prompts: list[str]) -> list[str]:
        """With this method, the object is an agent."""
        results = self.chat([conversation(prompt, self.rules) for prompt in prompts])
        return [result["generated_text"][-1]["content"] for (result,) in results]


if __name__ == "__main__":
    arguments = parser_for_the_exam(__doc__).parse_args()
    sit_the_exam(
        lambda rules: LanguageModel(arguments.model, rules, arguments.max_tokens), arguments
    )
