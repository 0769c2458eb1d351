"""A report is a list of paragraphs, lists and tables. Here it becomes text, Markdown or HTML."""

import html
import re
from collections.abc import Callable, Iterable, Sequence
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
    return f"{100 * interval[0]:.1f}-{interval[1]:.1%}"


def _text(block: Block) -> Iterable[str]:
    if isinstance(block, Listing):
        return map(harmless, [block.title, *(f"  {item}" for item in block.items)])
    if not isinstance(block, Table):
        return map(harmless, block.lines if isinstance(block, Sentences) else [block])
    rows = [list(map(harmless, row)) for row in (block.heading, *block.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(column: int, cell: str) -> str:
        gap = " " * (widths[column] - cell_len(cell))
        return cell + gap if column in block.left else gap + cell

    return ("  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in rows)


def as_text(report: Iterable[Block]) -> str:
    """Nothing is cut or wrapped."""
    return "\n\n".join("\n".join(_text(block)) for block in report)


def _inert(text: str) -> str:
    """Text that stays text in Markdown: no markup, no HTML and no link."""
    return re.sub(r"[\\`*_{}\[\]<>|~&#!$@]|:(?=\S)|(?<=www)\.", r"\\\g<0>", harmless(text))


def _markdown(block: Block) -> Iterable[str]:
    if isinstance(block, Listing):
        return [_inert(block.title), "", *(f"- {_inert(item)}" for item in block.items)]
    if not isinstance(block, Table):
        return map(_inert, block.lines if isinstance(block, Sentences) else [block])
    rule = ["---" if column in block.left else "--:" for column in range(len(block.heading))]
    rows = [block.heading, rule, *block.rows]
    return (f"| {' | '.join(map(_inert, row))} |" for row in rows)


def as_markdown(report: Iterable[Block]) -> str:
    return "\n\n".join("\n".join(_markdown(block)) for block in report)


def _tagged(tag: str, text: str, attributes: str = "") -> str:
    return f"<{tag}{attributes}>{html.escape(harmless(text))}</{tag}>"


def _html(block: Block) -> str:
    if isinstance(block, Listing):
        items = "".join(_tagged("li", item) for item in block.items)
        return f"{_tagged('p', block.title)}<ul>{items}</ul>"
    if not isinstance(block, Table):
        return f"<p>{'<br>'.join(map(html.escape, _text(block)))}</p>"

    def row(tag: str, cells: Sequence[str]) -> str:
        sides = ("left" if column in block.left else "right" for column in range(len(cells)))
        styles = (f' style="text-align: {side}"' for side in sides)
        return f"<tr>{''.join(map(_tagged, [tag] * len(cells), cells, styles))}</tr>"

    body = "".join(row("td", cells) for cells in block.rows)
    return f"<table><thead>{row('th', block.heading)}</thead><tbody>{body}</tbody></table>"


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
