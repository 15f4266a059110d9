"""Keeps a marked block of the team's claims in an instruction file, for agents that run no hooks."""

import re
from itertools import islice
from pathlib import Path

from bywhom.base.errors import InvalidInput
from bywhom.base.records.claims import DEAD_END, DECISION, FACT, FINDING, PREFERENCE
from bywhom.base.records.reports import FileEdit, WritebackReport
from bywhom.base.text.escaping import for_review
from bywhom.base.text.framing import DATA, framed
from bywhom.base.text.language import is_english
from bywhom.base.text.markup import plain
from bywhom.base.text.sentences import pieces
from bywhom.base.text.terms import terms
from bywhom.core.context.budget import Budget
from bywhom.core.hosts.files import FileChanges
from bywhom.core.search.scope import usable
from bywhom.core.state import ClaimHistory, ClaimState
from bywhom.nlp.english.inflections import stem
from bywhom.nlp.english.negation import NEGATION, is_negative
from bywhom.nlp.stems import stems

_BEGIN, _END = "<!-- bywhom:begin (kept by `bywhom writeback`; edits here are lost) -->", "<!-- bywhom:end -->"
_BLOCK = re.compile(r"^<!-- bywhom:begin\b.*?^<!-- bywhom:end -->(?:\r?\n)?", re.DOTALL | re.MULTILINE)
_MOST_PAGES = 10


def usual_file(project: Path) -> Path:
    """A new CLAUDE.md would hide an AGENTS.md from Claude Code, so that is never the one made."""
    agents, claude = project / "AGENTS.md", project / "CLAUDE.md"
    return claude if claude.exists() and not agents.exists() else agents


def writeback(state: ClaimState | None, path: Path, budget: int, dry_run: bool) -> WritebackReport:
    """`state` holds only what the whole team may read. With none, the block is taken out."""
    changes = FileChanges()
    original = changes.text(path)
    text, newline = (original or "").removeprefix("\ufeff"), "\r\n" if "\r\n" in (original or "") else "\n"
    found = _BLOCK.search(text)
    before, after = (text[: found.start()], text[found.end() :]) if found else (text, "")
    has_stray_marker = re.search(r"(?m)^<!-- bywhom:(?:begin|end)\b", before + after)
    if has_stray_marker or (found and "\n<!-- bywhom:begin" in found[0]):
        raise InvalidInput(f"{path} has a bywhom marker without its pair, or two blocks; mend that, and run this again")
    overhead = len(framed("", DATA)) + len(_BEGIN + _END) + 5
    page = Budget(budget - overhead, escape=for_review)
    omitted = 0
    if state:
        existing = _ExistingText(before + after)
        omitted = len(page.fill([(state, history) for history in _candidates(state) if not existing.has(history)]))
    if omitted and not page.claims:
        raise InvalidInput(f"no claim fits within {budget:,} characters; raise the budget")
    if page.claims:
        block = f"{_BEGIN}\n{framed(page.text(omitted))}\n{_END}\n".replace("\n", newline)
        text = before + (newline if before and not found else "") + block + after
    else:
        text = before.removesuffix(newline) if found and not after else before + after
    kept = f"\ufeff{text}" if original and original.startswith("\ufeff") else text
    changes.set(path, kept or (None if found or original is None else ""), "the block")
    if not dry_run:
        changes.apply()
    edit = next(iter(changes.edits()), FileEdit(str(path), "unchanged", "the block", ""))
    return WritebackReport(edit, page.claims, omitted, dry_run)


def _candidates(state: ClaimState) -> list[ClaimHistory]:
    """Rules first, and of each kind the latest. Those for a path come after those that hold everywhere."""
    kinds = (PREFERENCE, DECISION, DEAD_END, FACT, FINDING)
    pages = (map(state.histories.of, islice(state.index.latest(kind), _MOST_PAGES)) for kind in kinds)
    histories = [history for batches in pages for history in usable(state, batches, lessons=False)]
    here = [history for history in histories if state.support.is_here(history.body.repository)]
    return sorted(here, key=lambda history: (history.body.kind in (FACT, FINDING), bool(history.body.paths)))


def _words(sentence: str) -> set[str]:
    return set(stems(NEGATION.sub(" ", sentence))) - {stem("always"), stem("please")}


class _ExistingText:
    """What the rest of the file says."""

    def __init__(self, text: str) -> None:
        self._sentences = [plain(text[piece.start : piece.end])[:400] for piece in pieces(text)]

    def has(self, history: ClaimHistory) -> bool:
        """Whether a sentence has all the claim's words and its polarity. A reason or a dead end is always new."""
        if history.body.reason or history.body.kind == DEAD_END or not self._sentences:
            return False
        statement = history.statement
        wanted, negative = _words(statement), is_negative(statement)
        for one in (one for one in self._sentences if is_negative(one) == negative):
            is_alike = wanted <= (words := _words(one)) and len(words) <= 2 * len(wanted)
            # In another language, any one more word may be a negation.
            if is_alike and (terms(one) == terms(statement) or (is_english(one) and is_english(statement))):
                return True
        return False
