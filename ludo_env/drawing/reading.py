"""Reading the move out of a language model's reply.

A reply is read sentence by sentence from its end, until one chooses a pawn. If what follows that
speaks for another, the reply gives no pawn: a wrong reading would be scored as the model's choice.
"""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from ludo_env.errors import LudoError
from ludo_env.support.checks import brief

TAIL = 4000  # characters that are read, from the end

# Markup. All patterns meet text in lower case.
MARKED_ANSWER = re.compile(
    r"\\boxed ?\{((?:[^{}]|\{[^{}]*\}){0,80})\}|<answer>([^<]{0,80})</answer>"
)
DECORATION = re.compile(  # LaTeX, Markdown and quotation marks, but not the mark in "won't"
    r"""\\(?:text|textbf|mathbf|mathrm)\b|\\[()\[\] ]|[*_`"$]|(?<!\w)'|'(?!\w)"""
)
JSON_START = re.compile(r'\{\s*"')
ANSWER_KEY = re.compile(
    r"(?:chosen_|best_|final_)?(?:pawn|answer|move|choice|action)(?:_to_move|_number)?"
)
BULLET = re.compile(r"^(?:[-+•]|\d+[.)]|\(?[a-d]\)) +(?=\S)")
SENTENCE_END = re.compile(r"(?<=[.!?])(?<!no\.) ")
CLAUSE_END = re.compile(r"; ?|,? (?=(?:so|but|therefore)\b)")

# Ways to name a pawn. In each, the one group that matches is the number.
WORDS = {"zero": 0, "one": 1, "two": 2, "three": 3, "four": 4}
COLOR = "(?:red|blue|green|yellow)(?:'s)?"
NUMBER = rf"(\d{{1,9}}|{'|'.join(WORDS)})\b(?![.,]\d)"  # not the 2 of "2.5"
BARE_NUMBER = rf"{NUMBER}(?= ?(?:$|[.;)\]}}]|,(?! ?\d)))"  # not the 2 of "2 squares" or "2, 3"
PAWN = rf"(?:pawn|piece|token)s? ?(?:number |no\.? |#)?{NUMBER}"
OUR_PAWN = rf"(?:(?:my|your|the|with|{COLOR}) ){{0,3}}{PAWN}"

# Ways to name a move.
VERB = "(?:move|choo?se|pick|play|select|advance|go with|bring out|recommend moving|suggest moving)"
LABEL = r"(?<!to )\b(?:answer|move|choice|decision|action)(?: is| would be| ?[:=])+"
ACTION = re.compile(rf"\b{VERB} {OUR_PAWN}")
LISTED_MOVE = re.compile(rf"{BULLET.pattern}(?:{VERB}:? )?{OUR_PAWN}")
PROMPTS_LINE = re.compile(rf"(?:- )?{PAWN}[,:] from ")
VERDICT = re.compile(
    rf"{LABEL} ?(?:{OUR_PAWN}|{BARE_NUMBER})"  # "answer: 2"
    rf"|\bpawn(?: to move)?(?: is| ?[:=]) ?(?:{OUR_PAWN}|{BARE_NUMBER})"  # "pawn: 2"
    rf"|{PAWN} is (?:the |my )?(?:best|better|choice|answer)(?! off| left| kept)"
    rf"|{PAWN} should be moved"
    rf"|^(?:(?:so|therefore|thus),? )?(?:{OUR_PAWN}|{NUMBER})[.!]?$"  # nothing but the pawn
)

# What the words around a move say about it.
SPEAKER_BEFORE = re.compile(  # "i will", "let's", "the best move is to", or a command
    r"(?:^|[,:] |\b(?:so|therefore|thus|(?:best|my) \w+ is to|best to|should|let's|let me) "
    r"|\b(?:i|we|you)(?:'ll| will| choose to| decide to| am going to)? )$"
)
WOULD_BEFORE = re.compile(r"\bi(?:'d| would) $")
DOUBT_BEFORE = re.compile(
    r"n't\b|\b(?:not|never|cannot|avoid|if|could|can|might|may|than|either|option"
    r"|worst|worse|bad|wrong|mistake|risky|second|other|another|otherwise|alternative\w*)\b"
)
DOUBT_AFTER = re.compile(r" (?:would|could|might|is (?!the best|best))")
ALTERNATIVE_AFTER = re.compile(rf",? ?(?:or|and|/) ?(?:{VERB} )?(?:{OUR_PAWN}|{BARE_NUMBER})")
LATER_TURN = re.compile(r"\b(?:then|next|later|after that|afterwards)\b")
SECOND_THOUGHT = re.compile(r"\b(?:actually|wait|instead|however|but|no|better|best|safer|mean)\b")


@dataclass
class _Claims:
    """The pawns that some sentences speak for."""

    chosen: set[int] = field(default_factory=set)  # "I move pawn 2."
    favoured: set[int] = field(default_factory=set)  # "I would move pawn 2."
    moved: set[int] = field(default_factory=set)  # by someone, some time: "Red will move pawn 2."
    reconsidered: set[int] = field(default_factory=set)  # "Actually, pawn 2 looks safer."


def _number(found: re.Match[str]) -> int:
    text = next(filter(None, found.groups()))
    return WORDS[text] if text in WORDS else int(text)


def _mentioned(text: str) -> set[int]:
    """Without those that have a colour, which are most often an opponent's."""
    return set(map(_number, re.finditer(PAWN, re.sub(rf"{COLOR} {PAWN}(?!, from)", "", text))))


def _as_a_sentence(marked: re.Match[str]) -> str:
    answer = marked[1] or marked[2] or ""
    return f"\nanswer: {' '.join(answer.split())}\n"


def _answers_in(data: dict[str, Any]) -> list[str]:
    answers = []
    for key, value in data.items():
        if ANSWER_KEY.fullmatch(key):
            answers += _answers_in(value) if isinstance(value, dict) else [f"answer: {value}"]
    return answers


def _without_json(text: str) -> str:
    """Each object becomes a sentence with its answers. After a broken one, nothing is clear."""
    parts = []
    while start := JSON_START.search(text):
        try:
            data, end = json.JSONDecoder().raw_decode(text, start.start())
        except (ValueError, RecursionError):
            return ""
        parts += [text[: start.start()], "; ".join(_answers_in(data))]
        text = text[end:]
    return "\n".join([*parts, text])


def _plain_lines(reply: str) -> list[str]:
    """In lower case and without markup."""
    text = reply[-TAIL:].lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    text = MARKED_ANSWER.sub(_as_a_sentence, _without_json(text))
    text = re.sub(r"[{}]", " ", DECORATION.sub("", text))
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def _sentences(lines: list[str]) -> list[str]:
    """A list of moves is left out, since it weighs them and picks none."""
    if sum(1 for line in lines if BULLET.match(line)) > 1:
        lines = [line for line in lines if not LISTED_MOVE.match(line)]
    if any(re.match(r"\d+[.)] ", line) for line in lines):  # it may be cut off at an item's number
        lines = [line for line in lines if not re.fullmatch(r"\d+[.)]?", line)]
    return [part for line in lines for part in SENTENCE_END.split(BULLET.sub("", line))]


def _note_claims(sentence: str, claims: _Claims) -> None:
    end_of_last_move = 0
    for clause in CLAUSE_END.split(sentence):
        for move in [*ACTION.finditer(clause), *VERDICT.finditer(clause)]:
            before = clause[: move.start()]
            after = clause[move.end() :]
            if sentence.endswith("?") or DOUBT_BEFORE.search(before) or DOUBT_AFTER.match(after):
                continue
            if LATER_TURN.search(clause):
                pawns = claims.moved
            elif move.re is VERDICT or SPEAKER_BEFORE.search(before):
                pawns = claims.chosen
            elif WOULD_BEFORE.search(before):
                pawns = claims.favoured
            else:
                pawns = claims.moved
            pawns.add(_number(move))
            if alternative := ALTERNATIVE_AFTER.match(after):
                pawns.add(_number(alternative))
            end_of_last_move = max(end_of_last_move, sentence.index(clause) + move.end())

    rest = sentence[end_of_last_move:]
    if SECOND_THOUGHT.search(rest) or PROMPTS_LINE.match(rest):
        claims.reconsidered |= _mentioned(rest)


def named_pawn(reply: str) -> int | None:
    """The number that a reply ends on as its move, whether or not that is a legal pawn."""
    if not isinstance(reply, str):
        raise LudoError(f"a reply is a text, not {brief(reply)}")
    answer = reply.rpartition("</think>")[2]
    if "<think>" in answer:  # it was cut off in mid-thought
        return None

    lines = _plain_lines(answer)
    claims = _Claims()
    for sentence in reversed(_sentences(lines)):
        _note_claims(sentence, claims)
        if claims.chosen:
            break
    named = claims.chosen | claims.favoured | claims.moved
    repeats_the_prompts_line = bool(lines and PROMPTS_LINE.match(lines[0]))
    if not (claims.chosen or claims.favoured) and (claims.moved or repeats_the_prompts_line):
        named |= _mentioned(" ".join(lines))  # so weak a hint counts only if it has no rival
    is_clear = len(named) == 1 and claims.reconsidered <= named
    return named.pop() if is_clear else None


@dataclass(frozen=True)
class Reply:
    """A model's answer. It goes wherever an agent's pawn goes."""

    text: str
    pawn: int | None  # the one that it names, legal or not

    @classmethod
    def read(cls, text: str) -> "Reply":
        return cls(text, named_pawn(text))


def read_move(reply: str, legal: Collection[int]) -> int | None:
    """The pawn that a reply ends on, if it is one of the `legal` ones. None if that is unclear."""
    pawn = named_pawn(reply)
    return pawn if pawn in list(legal) else None
