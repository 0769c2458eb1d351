"""A report is a list of paragraphs, lists and tables. Here it becomes text, Markdown or HTML."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from rich.cells import cell_len

from ludo_env.support.checks import harmless


class Table(NamedTuple):
    heading: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: tuple[int, ...] = (0,)  # the columns of words; the others hold numbers


class Listing(NamedTuple):
    title: str
    items: Sequence[str]


class Sentences(NamedTuple):
    """They stand together, each on its own line."""

    lines: Sequence[str]


Block: TypeAlias = str | Sentences | Listing | Table


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def span(interval: Sequence[float]) -> str:
    """As in 48.2-51.0%."""
    return f"{100 * interval[0]:.1f}-{interval[1]:.1%}"


def _lines(paragraph: str | Sentences) -> Sequence[str]:
    return paragraph.lines if isinstance(paragraph, Sentences) else [paragraph]


def _text_table(table: Table) -> Iterator[str]:
    rows = [[harmless(cell) for cell in row] for row in (table.heading, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        padded = []
        for column, cell in enumerate(row):
            gap = " " * (widths[column] - cell_len(cell))
            padded.append(cell + gap if column in table.left else gap + cell)
        yield "  ".join(padded).rstrip()


def _text(block: Block) -> Iterable[str]:
    if isinstance(block, Table):
        return _text_table(block)
    if isinstance(block, Listing):
        return map(harmless, [block.title, *(f"  {item}" for item in block.items)])
    return map(harmless, _lines(block))


def as_text(report: Iterable[Block]) -> str:
    """Nothing is cut or wrapped."""
    return "\n\n".join("\n".join(_text(block)) for block in report)


def _inert(text: str) -> str:
    """Text that stays text in Markdown: no markup, no HTML and no link."""
    return re.sub(r"[\\`*_{}\[\]<>|~&#!$@]|:(?=\S)|(?<=www)\.", r"\\\g<0>", harmless(text))


def _markdown_table(table: Table) -> Iterator[str]:
    rule = ["---" if column in table.left else "--:" for column in range(len(table.heading))]
    for row in (table.heading, rule, *table.rows):
        yield f"| {' | '.join(map(_inert, row))} |"


def _markdown(block: Block) -> Iterable[str]:
    if isinstance(block, Table):
        return _markdown_table(block)
    if isinstance(block, Listing):
        return [_inert(block.title), "", *(f"- {_inert(item)}" for item in block.items)]
    return map(_inert, _lines(block))


def as_markdown(report: Iterable[Block]) -> str:
    return "\n\n".join("\n".join(_markdown(block)) for block in report)


def _tagged(tag: str, text: str, attributes: str = "") -> str:
    return f"<{tag}{attributes}>{html.escape(harmless(text))}</{tag}>"


def _html_row(tag: str, cells: Sequence[str], left: tuple[int, ...]) -> str:
    tagged = []
    for column, cell in enumerate(cells):
        side = "left" if column in left else "right"
        tagged.append(_tagged(tag, cell, f' style="text-align: {side}"'))
    return f"<tr>{''.join(tagged)}</tr>"


def _html(block: Block) -> str:
    if isinstance(block, Table):
        head = _html_row("th", block.heading, block.left)
        body = "".join(_html_row("td", cells, block.left) for cells in block.rows)
        return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"
    if isinstance(block, Listing):
        items = "".join(_tagged("li", item) for item in block.items)
        return f"{_tagged('p', block.title)}<ul>{items}</ul>"
    return f"<p>{'<br>'.join(map(html.escape, _text(block)))}</p>"


class Result(dict[str, Any]):
    """A dict that a notebook shows as the command's report. A copy of it is a plain dict."""

    def __init__(
        self, values: Any, report: Callable[[dict[str, Any]], Iterable[Block]] = lambda _: ()
    ) -> None:
        super().__init__(values)
        self._report = report

    def report(self) -> str:
        """What the command prints."""
        return as_text(self._report(self))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self.report())

    def _repr_html_(self) -> str:
        return "\n".join(map(_html, self._report(self)))

    def __reduce__(self) -> tuple[type, tuple[dict[str, Any]]]:
        return dict, (dict(self),)
