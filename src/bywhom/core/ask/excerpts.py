"""Grows a unit into an excerpt that a person can read alone, and sets that out as Markdown."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from bywhom.base.text.sentences import BULLET, cells, plain
from bywhom.core.ask.passages import PassageView
from bywhom.nlp.english.units import NOT_SO, Unit, is_header


@dataclass(frozen=True)
class Excerpt:
    view: PassageView
    first: int
    last: int

    @property
    def span(self) -> tuple[int, int]:
        return self.view.units[self.first].start, self.view.units[self.last].end

    def holds(self, view: PassageView, unit: int) -> bool:
        """Views of neighbouring passages number the same units differently."""
        same_text = view is self.view or (view.source == self.view.source and view.source.kind == "document")
        return same_text and self.span[0] <= view.units[unit].start < self.span[1]

    def overlaps(self, other: "Excerpt") -> bool:
        """Whether they share words of one source, or are copies."""
        (start, end), (other_start, other_end) = self.span, other.span
        return (self.view.source == other.view.source and start < other_end and other_start < end) or (
            self.text == other.text
        )

    @cached_property
    def text(self) -> str:
        """With the table's header or the list's opening, even if other rows or items are left out between."""
        view, numbers = self.view, list(range(self.first, self.last + 1))
        opening = view.units[self.first]
        if opening.lead is not None:
            numbers.insert(0, opening.lead)
        # Without its heading, an item under "To do" would read as done.
        label = opening.heading.rpartition(" > ")[2].strip("[]: ")
        text, last_kind = f"{label}:" if NOT_SO.fullmatch(label) else "", ""
        for _, block in groupby(numbers, lambda n: view.units[n].block):
            inside = list(block)
            kind = view.units[inside[0]].kind
            text += "\n" if kind == last_kind and kind in ("item", "row") else "\n\n"
            text, last_kind = text + _set_out(view, inside[0], inside[-1]), kind
        return text.strip()


def excerpt_around(view: PassageView, unit: int, limit: int, whole_tables: bool) -> Excerpt:
    """The unit with any condition on it, whatever their size. Then as much around it as fits within the limit."""
    excerpt = _with_conditions(view, unit, unit)
    if view.units[unit].kind == "row" and not whole_tables:
        return excerpt
    while wider := next((one for one in _widenings(excerpt) if len(one.text) <= limit), None):
        excerpt = wider
    return excerpt


def _widenings(excerpt: Excerpt) -> Iterator[Excerpt]:
    """The next larger excerpts, the most wanted first.

    A group is a paragraph with the list, table or code that follows it. An excerpt fills its own group, a block or a
    sentence at a time if it must, and then takes its neighbours whole.
    """
    view, first, last = excerpt.view, excerpt.first, excerpt.last
    groups, blocks = _groups(view), [unit.block for unit in view.units]
    if (whole := (_run(groups, first)[0], _run(groups, last)[1])) != (first, last):
        onward = [(first, _run(blocks, last + 1)[1]), (first, last + 1)] if last < whole[1] else []
        back = [(_run(blocks, first - 1)[0], last), (first - 1, last)] if first > whole[0] else []
        # It grows evenly, so that the unit stays near its middle.
        spans = [whole, *(back + onward if (last - first) % 2 else onward + back)]
    else:
        spans = [(first, _run(groups, last + 1)[1])] if last + 1 < len(groups) else []
        spans += [(_run(groups, first - 1)[0], last)] if first else []
        # A FAQ's other questions and a heading's other sections are about something else.
        added = ([*view.units[start:first], *view.units[last + 1 : end + 1]] for start, end in spans)
        spans = [span for span, more in zip(spans, added, strict=True) if not any(map(_starts_a_subject, more))]
    return (_with_conditions(view, *span) for span in spans)


def _with_conditions(view: PassageView, first: int, last: int) -> Excerpt:
    """With every condition that follows, and with the statement that the first unit is itself a condition on."""
    units = view.units
    while first and units[first].limits_previous and units[first - 1].kind != "heading":
        first -= 1
    while last + 1 < len(units) and units[last + 1].limits_previous:
        last += 1
    return Excerpt(view, first, last)


def _groups(view: PassageView) -> list[int]:
    """For each unit, the block of the paragraph that opens its group."""
    groups: list[int] = []
    for unit in view.units:
        opens = unit.kind in ("sentence", "heading") and unit.lead is None and not _indent(view, unit)
        groups.append(unit.block if opens or not groups else groups[-1])
    return groups


def _run(labels: list[int], n: int) -> tuple[int, int]:
    """The first and the last place that have the same label as this one."""
    first = labels.index(labels[n])
    return first, first + labels.count(labels[n]) - 1


def _starts_a_subject(unit: Unit) -> bool:
    return unit.kind == "heading" or unit.words.endswith("?")


def _indent(view: PassageView, unit: Unit) -> str:
    """The white space before a unit, if it starts a line."""
    before = view.whole[max(0, unit.start - 40) : unit.start].rpartition("\n")[2]
    return before if before.isspace() else ""


def _set_out(view: PassageView, first: int, last: int) -> str:
    """Units of one block. Code keeps its lines, and everything else loses its links and emphasis."""
    unit = view.units[first]
    raw, indent = view.whole[unit.start : view.units[last].end], _indent(view, unit)
    if unit.kind == "code":
        return textwrap.dedent(indent + raw)
    if unit.kind == "row":
        row = f"| {' | '.join(cells(raw))} |"
        return f"{row}\n|{' --- |' * len(cells(raw))}" if is_header(view.units, first) else row
    if bullet := BULLET.match(raw):
        return f"{indent}{bullet[0]}{plain(raw)}"
    is_indented_code = len(indent.expandtabs()) > 2 and not raw.endswith((".", ":", "?", "!"))
    return f"```\n{textwrap.dedent(indent + raw)}\n```" if is_indented_code else plain(raw)
