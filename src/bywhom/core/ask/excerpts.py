"""Grows a unit into an excerpt that a person can read alone, and sets that out as Markdown."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise

from bywhom.base.text.language import ENGLISH
from bywhom.base.text.markup import BULLET, cells, is_html, plain
from bywhom.base.text.terms import fold
from bywhom.core.ask.passages import PassageView
from bywhom.core.ask.question import ROOM
from bywhom.core.search.sections import decides, is_background
from bywhom.nlp.english.forms import is_bare
from bywhom.nlp.english.headings import NOT_SO
from bywhom.nlp.units import QUESTION_MARKS, Unit, is_header


@dataclass(frozen=True)
class Excerpt:
    view: PassageView
    first: int
    last: int
    omitted: frozenset[int] = frozenset()
    """Details that are left out, so that all of a long list can be shown."""

    @property
    def span(self) -> tuple[int, int]:
        return self.view.units[self.first].start, self.view.units[self.last].end

    @cached_property
    def size(self) -> int:
        return self.view.size(self.text)

    def holds(self, view: PassageView, unit: int) -> bool:
        """Views of neighbouring passages number the same units differently."""
        same_text = view is self.view or (view.source == self.view.source and view.source.kind == "document")
        start = view.units[unit].start
        is_omitted = any(self.view.units[n].start == start for n in self.omitted)
        return same_text and self.span[0] <= start < self.span[1] and not is_omitted

    def overlaps(self, other: "Excerpt") -> bool:
        """Whether they share words of one source, or are copies."""
        (start, end), (other_start, other_end) = self.span, other.span
        return (self.view.source == other.view.source and start < other_end and other_start < end) or (
            self.text == other.text
        )

    @cached_property
    def text(self) -> str:
        """With the table's header or the list's opening, even if other rows or items are left out between.

        A list that goes on past the excerpt ends in a mark, so that it is not taken for the whole.
        """
        view, numbers = self.view, [n for n in range(self.first, self.last + 1) if n not in self.omitted]
        opening = view.units[self.first]
        if opening.lead is not None:
            numbers.insert(0, opening.lead)
        text, last_kind = "", ""
        # A list may stand indented, as within an admonition.
        margin = min((_indent(view, one) for one in _first_items(view, numbers)), key=len, default="")
        for _, block in groupby(numbers, lambda n: view.units[n].block):
            inside = list(block)
            run, kind = (inside[0], inside[-1]), view.units[inside[0]].kind
            if run not in view.set_out:
                view.set_out[run] = _set_out(view, *run)
            text += "\n" if kind == last_kind and kind in ("item", "row") else "\n\n"
            text, last_kind = text + view.set_out[run].removeprefix(margin), kind
            if inside[-1] + 1 in self.omitted and kind != "code":
                text += " […]"
        goes_on = [unit.kind for unit in view.units[self.last : self.last + 2]] == ["item", "item"]
        if goes_on and not text.endswith("[…]"):
            text += " […]"
        return f"{self._label(text)}{text}".strip()

    def _label(self, text: str) -> str:
        """The heading, if the text needs it: to name what it describes, or to say that its items are only "To do".

        In another language no rule can tell whether a heading says that, so items always have theirs.
        """
        view = self.view
        label = plain(view.units[self.first].heading.rpartition(" > ")[2]).strip("[]: ")
        opens = label and self.first == 0 and not decides(view.passage) and not is_background(view.passage)
        if view.language == ENGLISH:
            qualifies = bool(NOT_SO.fullmatch(label))
        else:
            qualifies = bool(label) and any(unit.kind == "item" for unit in view.units[self.first : self.last + 1])
        if not qualifies and not (opens and fold(label) not in fold(text)):
            return ""
        return label if label.endswith((*QUESTION_MARKS, ".", "。")) else f"{label}:"


def excerpt_around(view: PassageView, unit: int, limit: int, wants_many: bool) -> Excerpt:
    """The unit with any condition on it, whatever their size. Then as much around it as fits within the limit.

    Room beyond the usual is only for finishing a list, a table or code.
    """
    excerpt = _with_conditions(view, unit, unit)
    if view.units[unit].kind == "row" and not wants_many:
        return excerpt
    group = _with_conditions(view, *_run(_groups(view), unit))
    if group.size <= ROOM or all(one.kind == "sentence" for one in view.units[group.first : group.last + 1]):
        limit = min(limit, ROOM)
    if wants_many and group.size > limit and (outline := _outline(group, unit, limit)):
        return outline
    while wider := next((one for one in _widenings(excerpt) if one.size <= limit), None):
        excerpt = wider
    return excerpt


def _outline(whole: Excerpt, unit: int, limit: int) -> Excerpt | None:
    """A list that is too long, with all its outer items. Details are left out, those farthest from the unit first."""
    view = whole.view
    items = [n for n in range(whole.first, whole.last + 1) if view.units[n].kind == "item"]
    if len(items) < 2:
        return None
    outer = [n for n in items if view.units[n].lead == view.units[items[0]].lead]
    opening = [n for n in outer if n == items[0] or view.units[n - 1].block != view.units[n].block]
    details = []
    for start, end in pairwise([*opening, whole.last + 1]):
        # An item keeps its first sentence, and all up to a condition or to the unit itself.
        kept = max(n for n in range(start, end) if n in (start, unit) or view.units[n].limits_previous)
        details.append((abs(start - unit), range(kept + 1, end)))
    for _, more in sorted(details, key=lambda pair: -pair[0]):
        whole = replace(whole, omitted=whole.omitted.union(more))
        if whole.size <= limit:
            return whole
    return None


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
    """With every condition that follows, and with the statement that the first unit is itself a condition on.

    Words that an empty box stands for come with the box.
    """
    units = view.units
    while first and units[first].is_unticked and units[first - 1].block == units[first].block:
        first -= 1
    while (
        any(unit.unticked for unit in units[last : last + 3])
        and last + 1 < len(units)
        and is_bare(units[last + 1].words)
    ):
        last += 1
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
    return unit.kind == "heading" or unit.words.endswith(QUESTION_MARKS)


def _indent(view: PassageView, unit: Unit) -> str:
    """The white space before a unit, if it starts a line."""
    before = view.whole[max(0, unit.start - 40) : unit.start].rpartition("\n")[2]
    return before if before.isspace() else ""


def _first_items(view: PassageView, numbers: list[int]) -> Iterator[Unit]:
    """Those of the units that open an item."""
    return (one for n in numbers if (one := view.units[n]).kind == "item" and BULLET.match(view.whole, one.start))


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
    is_indented_code = len(indent.expandtabs()) > 2 and not raw.endswith((".", ":", "?", "!")) and not is_html(raw)
    return f"```\n{textwrap.dedent(indent + raw)}\n```" if is_indented_code else plain(raw)
