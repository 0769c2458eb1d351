"""Reading the move out of a language model's reply.

A reply is read sentence by sentence from its end, until one *commits* to a pawn. Whatever is
unclear gives no pawn, since a wrong reading would be scored as the model's own choice.
"""

import re
from collections.abc import Collection

from ludo_env.errors import LudoError
from ludo_env.support.checks import brief

TAIL = 4000  # characters that are read, from the end
WORDS = {"zero": 0, "one": 1, "two": 2, "three": 3, "four": 4}
COLOR = "(?:red|blue|green|yellow)(?:'s)?"
NUMBER = rf"(\d{{1,9}}|{'|'.join(WORDS)})\b(?![.,]\d)"
PAWN = rf"(?:pawn|piece|token)s? ?(?:number |no\.? |#)?{NUMBER}"
OURS = rf"(?:(?:my|your|the|with|{COLOR}) ){{0,3}}{PAWN}"
ALONE = (
    rf"{NUMBER}(?= ?(?:$|[.;)\]}}]|,(?! ?\d)))"  # a number that nothing follows, such as "squares"
)
VERB = "(?:move|choose|pick|play|select|advance|go with|bring out|recommend moving|suggest moving)"
LABEL = r"\b(?:answer|move|choice|decision|action)(?: is| would be| ?[:=])+"

# Each has one group that matched: the number.
COMMITMENTS = re.compile(
    "|".join(
        [
            rf"\b{VERB} {OURS}",
            rf"{LABEL} ?(?:{OURS}|{ALONE})",
            rf"\bpawn(?: to move)?(?: is| ?[:=]) ?{ALONE}",
            rf"{PAWN} is (?:the |my )?(?:best|better|choice|answer)",
            rf"^(?:(?:so|therefore|thus),? )?(?:{OURS}|{NUMBER})[.!]?$",
        ]
    )
)
MARKED = re.compile(r"\\boxed ?\{((?:[^{}]|\{[^{}]*\}){0,80})\}|<answer>([^<]{0,80})</answer>")
DECORATION = re.compile(
    r"""\\(?:text|textbf|mathbf|mathrm)\b|\\[()\[\] ]|[*_`"$]|(?<!\w)'|'(?!\w)"""
)
DOUBT = re.compile(
    r"n't\b|\b(?:not|never|cannot|avoid|if|could|can|might|may|than|either|option)\b"
)
SECOND_THOUGHT = re.compile(r"\b(?:actually|wait|instead|however|but|no|better|best|safer)\b")
ALTERNATIVE = re.compile(rf",? ?(?:or|and|/) ?(?:{VERB} )?(?:{OURS}|{ALONE})")
LIST_ITEM = re.compile(r"(?:[-+•]|\d+[.)]|\(?[a-d]\)) +(?=\S)")


def _number(found: re.Match[str]) -> int:
    text = next(filter(None, found.groups()))
    return WORDS[text] if text in WORDS else int(text)


def _sentences(reply: str) -> list[str]:
    """In lower case and without markup. A marked answer becomes a sentence of its own."""
    text = reply[-TAIL:].lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    text = MARKED.sub(
        lambda found: f"\nanswer: {' '.join(found[found.lastindex or 0].split())}\n", text
    )
    text = re.sub(r"[{}]", " ", DECORATION.sub("", text))
    lines = [" ".join(line.split()) for line in text.splitlines()]
    items = [line for line in lines if LIST_ITEM.match(line)]
    sentences = []
    for line in lines:
        if len(items) > 1 and line in items:  # a list of the moves chooses none of them
            sentences.append(f"option {line}")
        else:
            sentences += re.split(r"(?<=[.!?])(?<!no\.) ", line.removeprefix("- "))
    return list(filter(None, sentences))


def _committed(sentence: str) -> set[int]:
    """The pawns that a sentence says it moves."""
    if sentence.endswith("?") or sentence.startswith("option"):
        return set()
    pawns = set()
    for clause in re.split(r";|,? \b(?=(?:so|but|therefore)\b)", sentence):
        for found in COMMITMENTS.finditer(clause.strip()):
            before, after = clause.strip()[: found.start()], clause.strip()[found.end() :]
            if not DOUBT.search(before):
                pawns.add(_number(found))
                if other := ALTERNATIVE.match(after):
                    pawns.add(_number(other))
    return pawns


def _mentioned(sentence: str) -> set[int]:
    """Without those that have a colour, which are most often an opponent's."""
    return set(map(_number, re.finditer(PAWN, re.sub(rf"{COLOR} {PAWN}", "", sentence))))


def named_pawn(reply: str) -> int | None:
    """The number that a reply ends on as its move, whether or not that is a legal pawn."""
    if not isinstance(reply, str):
        raise LudoError(f"a reply is a text, not {brief(reply)}")
    answer = reply.rpartition("</think>")[2]
    if "<think>" in answer:  # it was cut off in mid-thought
        return None
    sentences = _sentences(answer)
    reconsidered: set[int] = set()
    for sentence in reversed(sentences):
        if pawns := _committed(sentence):
            return pawns.pop() if len(pawns | reconsidered) == 1 else None
        if SECOND_THOUGHT.search(sentence):
            reconsidered |= _mentioned(sentence)

    # One that only repeats a move's line, as in "Pawn 1, from square 9 to square 11".
    repeated = re.match(rf"{PAWN}[,:] from ", sentences[0]) if sentences else None
    if repeated and set().union(*map(_mentioned, sentences)) == {_number(repeated)}:
        return _number(repeated)
    return None


def read_move(reply: str, legal: Collection[int]) -> int | None:
    """The pawn that a reply ends on, if it is one of the `legal` ones. None if that is unclear."""
    pawn = named_pawn(reply)
    return pawn if pawn in list(legal) else None
