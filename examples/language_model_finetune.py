"""Teach a small chat model the judge's choices, on a CPU if need be.

Reinforcement learning prices only the replies that the model tries, and a CPU has time for few.
So here the model learns from the price of every move at once. It also keeps only its first layers,
which lets it read many more prompts. It comes out playing Ludo, and no longer chats.
"""

import itertools
import random
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from chatting import conversation, parser_for_a_model
from practice import Exercise, exercises
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModelForCausalLM, AutoTokenizer, logging

BATCH = 4
BATCHES_SORTED_TOGETHER = 16
LEARNING_RATE = 5e-4
PROBE_RATE_FACTOR = 10  # since the probe begins from nothing
WARM_UP_SHARE = 0.03  # of the time
SHORT_SHARE = 0.75  # of the time, in which it reads only the list of moves
TEMPERATURE = 0.01  # a move that is this much better should be e times as likely
TYPICAL_LEAD = 0.03  # of one move's chance over the mean of the moves'
REPORT_BATCHES = 100
MOVE_LINE = re.compile(r"(?m)^- Pawn (\d)(.*)$")


class Student(nn.Module):
    """The model, with a *probe* that is thrown away after training.

    Near the top, the probe asks every token of a move's line which pawn the line is
    about, and the last token how good the move is. The layers above then only have to look up the
    best line. That is far more to learn from than the one digit of a reply.
    """

    def __init__(self, name: str, layers: int) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left")
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        logging.set_verbosity_error()  # or it lists the layers that are left out
        self.model = AutoModelForCausalLM.from_pretrained(
            name, num_hidden_layers=layers, dtype=torch.float32
        )
        self.model.get_input_embeddings().requires_grad_(False)  # it needs no new words
        self.probe = nn.Linear(self.model.config.hidden_size, 4 + 1)

        texts = [f"I move pawn {pawn}{self.tokenizer.eos_token}" for pawn in range(4)]
        replies = torch.tensor(self.tokenizer(texts, add_special_tokens=False).input_ids)
        self.replies = nn.Buffer(replies)  # (4, tokens), which differ only in their digit
        self.digit_index = int((replies[0] != replies[1]).nonzero()[0])

    def forward(self, batch: list[Exercise], moves_only: bool) -> tuple[Tensor, float]:
        """The loss, and the mean points that its likeliest listed moves give away."""
        chats = [conversation(exercise.prompt) for exercise in batch]
        texts = self.tokenizer.apply_chat_template(
            chats, add_generation_prompt=True, tokenize=False
        )
        if moves_only:
            texts = list(map(shortened, texts))
        asked = self.tokenizer(texts, add_special_tokens=False, padding=True, return_tensors="pt")
        asked = asked.to(self.model.device)
        rewards = self.listed_rewards(batch)  # (prompts, 4)
        reply = self.replies[rewards.argmax(dim=1)]  # (prompts, tokens)

        tokens = torch.cat([asked.input_ids, reply[:, :-1]], dim=1)
        mask = torch.cat([asked.attention_mask, torch.ones_like(reply[:, :-1])], dim=1)
        positions = (mask.cumsum(dim=1) - 1).clamp(min=0)  # which do not count the padding
        output = self.model.base_model(
            tokens, attention_mask=mask, position_ids=positions, output_hidden_states=True
        )
        at_the_reply = output.last_hidden_state[:, -reply.shape[1] :].contiguous()
        logits = self.model.get_output_embeddings()(at_the_reply)
        log_probs = logits.log_softmax(dim=2)  # (prompts, tokens, vocabulary)

        # Each token of the reply is taught as it is, but for the pawn's number.
        losses = -log_probs.gather(2, reply[:, :, None])[:, :, 0]
        by_pawn = log_probs[:, self.digit_index, self.replies[:, self.digit_index]]  # (prompts, 4)
        losses[:, self.digit_index] = -((rewards / TEMPERATURE).softmax(dim=1) * by_pawn).sum(dim=1)

        hidden = output.hidden_states[3 * self.model.config.num_hidden_layers // 4]
        loss = losses.sum(dim=1).mean() + self.probe_loss(hidden, texts, asked, rewards)
        chosen = by_pawn.masked_fill(rewards.isinf(), -torch.inf).argmax(dim=1, keepdim=True)
        return loss, -100 * float(rewards.gather(1, chosen).mean())

    def listed_rewards(self, batch: list[Exercise]) -> Tensor:
        """(prompts, 4). Pawns on one square share a line, and only its first gets a finite one."""
        rewards = torch.full((len(batch), 4), -torch.inf, device=self.model.device)
        for row, exercise in enumerate(batch):
            for line in MOVE_LINE.finditer(exercise.prompt):
                rewards[row, int(line[1])] = exercise.rewards[int(line[1])]
        return rewards

    def probe_loss(self, hidden: Tensor, texts: list[str], asked: Any, rewards: Tensor) -> Tensor:
        """`hidden` is (prompts, tokens, width), and `asked` the tokenizer's result for `texts`."""
        guesses = self.probe(functional.layer_norm(hidden, hidden.shape[2:]))
        losses = []
        for row, text in enumerate(texts):
            leads = (rewards[row] - rewards[row, rewards[row].isfinite()].mean()) / TYPICAL_LEAD
            for line in MOVE_LINE.finditer(text):
                pawn = int(line[1])
                first = asked.char_to_token(row, line.start(2))
                last = asked.char_to_token(row, line.end(2) - 1)
                naming = -guesses[row, first : last + 1, :4].log_softmax(dim=1)[:, pawn].mean()
                losses.append(naming + functional.huber_loss(guesses[row, last, 4], leads[pawn]))
        return torch.stack(losses).sum() / len(texts)


def shortened(text: str) -> str:
    """The lines of the moves, which say most of what matters, and the line before the reply."""
    lines = text.splitlines(keepends=True)
    return "".join([*filter(MOVE_LINE.match, lines), lines[-1]])


def batches(stream: Iterator[Exercise]) -> Iterator[list[Exercise]]:
    """Prompts of like length go together, which saves padding."""
    while True:
        drawn = itertools.islice(stream, BATCH * BATCHES_SORTED_TOGETHER)
        ordered = sorted(drawn, key=lambda exercise: len(shortened(exercise.prompt)))
        together = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
        random.shuffle(together)
        yield from together


def main() -> None:
    parser = parser_for_a_model(__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--layers", type=int, default=4, help="of the model's, which it keeps")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs", "language_model_finetune"))
    arguments = parser.parse_args()
    random.seed(arguments.seed)
    torch.manual_seed(arguments.seed)
    student = Student(arguments.model, arguments.layers).to(arguments.device)
    groups = [{"params": student.model.parameters()}, {"params": student.probe.parameters()}]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)

    recent = []  # points. Every prompt is new to the model, so they show what it has learned.
    start = time.perf_counter()
    stream = exercises(arguments.rules, arguments.players, arguments.seed)
    for step, batch in enumerate(batches(stream), start=1):
        share_done = (time.perf_counter() - start) / (60 * arguments.minutes)
        if share_done >= 1:
            break
        rate = LEARNING_RATE * min(share_done / WARM_UP_SHARE, 1 - share_done)
        optimizer.param_groups[0]["lr"] = rate
        optimizer.param_groups[1]["lr"] = rate * PROBE_RATE_FACTOR

        loss, points = student(batch, moves_only=share_done < SHORT_SHARE)
        loss.backward()
        nn.utils.clip_grad_norm_(student.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        recent.append(points)
        if step % REPORT_BATCHES == 0:
            points = np.mean(recent)
            print(f"{step * BATCH:,} prompts: it gives away {points:.2f} points", flush=True)
            recent.clear()

    student.model.save_pretrained(arguments.out)
    student.tokenizer.save_pretrained(arguments.out)
    table = f"--rules {arguments.rules} --players {arguments.players}"
    print(f"Its exam: python examples/language_model.py {arguments.out} --no-rules {table}")


if __name__ == "__main__":
    main()
