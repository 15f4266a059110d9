"""The tool by which the calling agent reads the wiki, or stands in for a language model."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from mcp.types import CallToolResult

from bywhom.mcp import results
from bywhom.mcp.results import result
from bywhom.memory import Memory
from bywhom.recall.briefs import bullet, conflict_brief
from bywhom.records.wiki import Refusal

_CHARACTERS = 20_000


class Wiki:
    def __init__(self, memory: Callable[[], Memory]) -> None:
        self._memory = memory

    def wiki(
        self,
        action: Literal["tree", "page", "next", "file", "answer"],
        page: str = "",
        source: str = "",
        part: int = 1,
        claims: Sequence[dict[str, Any]] = (),
        question: str = "",
        sentences: Sequence[dict[str, Any]] = (),
    ) -> CallToolResult:
        """tree lists the wiki's pages, and page reads one. To file sources: next gives one unfiled part; then send file
        with its source, part and up to 12 claims, each {statement, quote, kind, about}: one short sentence that stands
        alone, and the exact words that show it. Send refused ones again once, corrected. answer with a question gives
        numbered passages; send it again with sentences, each {text, passages}, to have your draft checked."""
        memory = self._memory()
        if action == "tree":
            lines = [bullet(f"{one.path}: {one.title}") for folder in memory.wiki.tree() for one in folder.pages]
            return result([*lines[:300], "(There are more.)" * (len(lines) > 300)], pages=len(lines))
        if action == "page":
            text = memory.wiki.read(page).partition("\n---\n")[2][:_CHARACTERS]
            return result([text], text=text)
        if action == "next":
            if not (found := memory.wiki.unfiled()):
                return result(["Every source is filed."], source=None)
            return result(
                [results.source(found.source), f"Part {found.part} of {found.parts}:", found.text], **vars(found)
            )
        if action == "file":
            done = memory.wiki.file(source, list(claims), part=part)
            lines = [f"{done.claims} filed.", *map(_refused, done.refused), *map(conflict_brief, done.conflicts)]
            return result(lines, claims=done.claims, refused=done.refused, conflicts=done.conflicts)
        checked = memory.check_answer(question, list(sentences))
        if not sentences:
            numbered = (f"{n}: {results.hit(hit)}" for n, hit in enumerate(checked.passages, start=1))
            return result(numbered, passages=checked.passages)
        lead = bullet(f"Checked answer: {checked.answer.text}") if checked.answer else "No sentence passed. Use ask."
        quotes = [results.passage(one.quote, one) for one in checked.answer.citations] if checked.answer else []
        return result([lead, *quotes, *map(_refused, checked.refused)], answer=checked.answer, refused=checked.refused)


def _refused(one: Refusal) -> str:
    return bullet(f"Refused: {one.statement} ({one.reason})")
