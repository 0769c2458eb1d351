"""Train a chat model with TRL's GRPO on the rewards of `LudoText-v0`.

The model replies to each prompt several times, and learns to prefer the replies that the judge
prices best. That wants a graphics card. On a CPU, take `language_model_finetune.py`.
"""

import itertools
from pathlib import Path
from typing import Any

import gymnasium
import torch
from chatting import conversation, parser_for_a_model
from datasets import Dataset
from practice import JUDGE, exercises
from trl import GRPOConfig, GRPOTrainer

REPLIES = 8  # to each prompt
PROMPTS_A_STEP = 2


def main() -> None:
    parser = parser_for_a_model(__doc__)
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--max-tokens", type=int, default=32, help="in a reply")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs", "language_model_grpo"))
    arguments = parser.parse_args()

    # With "lose", a reply without a legal move costs more than any move does.
    table = {"rules": arguments.rules, "players": arguments.players}
    env = gymnasium.make("LudoText-v0", **table, judge=JUDGE, illegal="lose")

    def judged(
        completions: list[Any], position: list[str], die: list[int], **_: Any
    ) -> list[float]:
        """TRL passes the data set's other columns by their names."""
        rewards = []
        for (message,), start, roll in zip(completions, position, die, strict=True):
            env.reset(options={"position": start, "die": roll})
            _, reward, _, _, _ = env.step(message["content"])
            rewards.append(reward)
        return rewards

    stream = exercises(**table, seed=arguments.seed)
    rows = [
        {"prompt": conversation(prompt), "position": str(position), "die": die}
        for prompt, position, die, _ in itertools.islice(stream, arguments.steps * PROMPTS_A_STEP)
    ]
    has_a_card = torch.cuda.is_available()
    config = GRPOConfig(
        output_dir=str(arguments.out),
        max_steps=arguments.steps,
        num_generations=REPLIES,
        per_device_train_batch_size=REPLIES,
        gradient_accumulation_steps=PROMPTS_A_STEP,
        max_completion_length=arguments.max_tokens,
        learning_rate=1e-5,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
        use_cpu=not has_a_card,
        bf16=has_a_card,  # most CPUs are many times slower with it
        seed=arguments.seed,
    )
    trainer = GRPOTrainer(arguments.model, judged, config, Dataset.from_list(rows))
    trainer.train()
    trainer.save_model()
    flags = f"--no-rules --rules {arguments.rules} --players {arguments.players}"
    print(f"Its exam: python examples/language_model.py {arguments.out} {flags}")


if __name__ == "__main__":
    main()
