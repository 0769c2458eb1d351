"""Reading a move out of a language model's reply."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ludo_env import LudoError, read_move

EVERY_PAWN = [0, 1, 2, 3]


@pytest.mark.parametrize(
    "reply",
    [
        "2",
        " 2.\n",
        "Pawn 2",
        "pawn two",
        "- Pawn #2",
        "**2**",
        "With the 1 that I rolled, I move pawn 2",
        "Red is in reach, so I move pawn 2.",
        "I'll move red pawn 2 to capture green pawn 0.",
        "I move pawn 2. That captures green pawn 1, 3 squares ahead.",
        "If I move pawn 0, it is hit. I could move pawn 1. So I will move **Pawn 2**.",
        "I won't move pawn 1, but I move pawn 2.",
        "I move pawn 2 rather than move pawn 3.",
        "I move pawn 1. Wait, that is unsafe. I move pawn 2.",
        "<think>I move pawn 1. Or pawn 3?</think>\n\nPawn 2",
        "I move pawn 1.</think>The answer is 2.",
        r"Pawn 1 is at risk. The answer is $\boxed{2}$.",
        r"\[ \boxed{\text{Pawn } 2} \]",
        "<answer>\n2\n</answer>",
        '{"reason": "pawn 1 is safe", "pawn": 2}',
        '```json\n{\n  "move": "2"\n}\n```',
        '{"why": "it can capture", "move": {"pawn": "Red pawn 2"}, "others": [{"pawn": 1}]}',
        "{'pawn': 2}",
        "**Final answer:** Pawn 2",
        "1. Move pawn 0: risky.\n2. Move pawn 2: safe.\n3. Move pawn 3: slow.\n\nPawn 2 is best.",
        "Pawn 2, from square 9 to square 11: captures green pawn 0.",
        "Answer: 2. To move pawn 1 would be a mistake.",
        "I move pawn 2. The worst move is pawn 1.",
        "Instead of pawn 1, I will move pawn 2.",
        "Red will move pawn 2.",
        "I would move pawn 2.",
        "I move pawn 2. The alternative is to move pawn 1.",
        "Answer: pawn 2. Second choice: pawn 1.",
        "Move pawn 2. Squares to move: 3.",
        "1. **Threats:** pawn 1 is safe.\n2. **Decision:** I move pawn 2.",
        "Let me think.\r\n\r\nAnswer: 2\r\n",
    ],
)
def test_it_finds_the_move_that_a_reply_ends_on(reply):
    assert read_move(reply, EVERY_PAWN) == 2
    assert read_move(reply, np.array([0, 1, 3])) is None


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I rolled a 2.",
        "I move 2 squares.",
        "The answer is 2.5",
        "Pawn 12",
        "-1",
        "I move pawn 1 or 2.",
        "I move pawn 1 and pawn 2.",
        "Do not move pawn 2.",
        "Should I move pawn 2?",
        "I move the second pawn.",
        "Green pawn 1 can capture red pawn 2 with a 3.",
        "I move pawn 2. Actually, pawn 1 looks safer.",
        "<think>The best is clear. I move pawn 2. But let me",
        "1. Move pawn 0: risky.\n2. Move pawn 2: safe",
        "- Pawn 0, from square 1 to square 3.\n- Pawn 2, from square 9 to square 11.",
        r"\boxed{1, 2}",
        '{"pawn": 2, "move": "pawn 1"}',
        '{"pawn": [1, 2]}',
        '{"pawn": 2, "legal": [{"move": "pawn 1"',
        '{"pawn":' * 490,
        "1. Green is near.\n2.",
        "I move pawn 1, no wait, pawn 2.",
        "I move pawn 1. Sorry, I mean pawn 2.",
        "Move pawn 2. Red will then move pawn 0.",
        "I move pawn 2. Next turn, I will move pawn 0.",
        "To move pawn 1 would be a mistake.",
        "Move pawn 2. Pawn 0 is better off where it is.",
        "I move pawn 2. With a six, I would move pawn 0.",
        "Pawn 2 is the safest. Red will move pawn 1 next.",
    ],
)
def test_an_unclear_reply_gives_no_pawn(reply):
    assert read_move(reply, EVERY_PAWN) is None


def test_real_replies_of_two_small_models():
    """What each reply `means` is model-labelled. Many are cut off, or name no move at all."""
    lines = Path(__file__).with_name("replies.jsonl").read_text(encoding="utf-8").splitlines()
    replies = [json.loads(line) for line in lines]
    found = 0
    for reply in replies:
        pawn = read_move(reply["reply"], EVERY_PAWN)
        assert pawn in (reply["means"], None), reply
        found += pawn is not None
    assert found >= 0.85 * sum(reply["means"] is not None for reply in replies)


@given(st.text(), st.sampled_from(EVERY_PAWN))
def test_no_thought_changes_the_answer(thought, pawn):
    assert read_move(f"<think>{thought}</think>I move pawn {pawn}.", EVERY_PAWN) == pawn
    assert read_move(thought, [pawn]) in (pawn, None)


@pytest.mark.parametrize("filler", ["pawn ", "\\boxed{", "move is ", "- 1\n", "9", " ", "{"])
def test_a_megabyte_before_the_answer(filler):
    assert read_move(filler * (2**20 // len(filler)) + "\nI move pawn 3.", EVERY_PAWN) == 3


def test_a_reply_that_is_no_text():
    with pytest.raises(LudoError, match="a reply is a text, not None"):
        read_move(None, EVERY_PAWN)
