"""One run of adding: files what the readers give in the right audience, and keeps the tally."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from bywhom.base.errors import Erased
from bywhom.base.records import PRIVATE, USER, AddReport, Conversation, Document, Message, Problem, Source
from bywhom.core.ingest.intake import Intake, IntakeResult, Provenance
from bywhom.core.ingest.masking import masked
from bywhom.readers import Item, Notice

log = logging.getLogger("bywhom")

_HELD_BACK = {
    "withheld": "it has changed, but only the default branch records changes",
    "behind": "a teammate has since changed or removed it, so this checkout seems to be behind",
}


class Batch:
    """`intake` is called only once there is something to record, so that a mistake creates no store."""

    def __init__(
        self,
        intake: Callable[[str], Intake],
        audience: str | None,
        fields: Mapping[str, str],
        meant: Callable[[str | None, str], str],
    ) -> None:
        self._open, self._chosen, self.fields, self._meant = intake, audience, fields, meant
        self._intakes: dict[str, Intake] = {}
        self.report = AddReport()

    @property
    def audience(self) -> str:
        """That of all that is not private by nature."""
        return self._meant(self._chosen, "")

    @property
    def key(self) -> str:
        """What, besides a file, decides the result of adding it."""
        return repr((self._chosen, sorted(self.fields.items())))

    def intake(self, private: bool = False, origin: str = "") -> Intake:
        audience = self._meant(self._chosen or (PRIVATE if private else None), origin)
        if audience not in self._intakes:
            self._intakes[audience] = self._open(audience)
        return self._intakes[audience]

    def take(
        self,
        items: Iterable[Item],
        name: str,
        provenance: Provenance,
        title: str | None = None,
        date: str | None = None,
    ) -> bool:
        """All that one file held. `title` and `date` serve where it gives none. Says whether all of it landed."""
        listed = isinstance(items, list) and len(items) == 1
        provenance, landed = (
            replace(provenance, fields=self.fields, original=provenance.original if listed else None),
            True,
        )
        for item in items:
            where = f"{name}#{item.part}" if item.part else name
            here = (
                replace(provenance, origin=f"{provenance.origin}#{item.part}", original=None)
                if item.part
                else provenance
            )
            if isinstance(item, Notice):
                (self.fail if item.failed else self.warn)(where, item.reason)
                landed = landed and not item.failed
                continue
            item = replace(item, title=item.title or title, date=item.date or date)
            try:
                receipt = (
                    self.intake(origin=here.origin).document(item, here)
                    if isinstance(item, Document)
                    else self._talk(item, where, here)
                )
            except Erased as error:
                self.skip(where, str(error))
                landed = False
                continue
            if receipt and receipt.outcome in _HELD_BACK:
                self.skip(where, f"{_HELD_BACK[receipt.outcome]}; name the file to add it")
                landed = False
            elif receipt:
                self.count(receipt)
        return landed

    def count(self, receipt: IntakeResult) -> Source:
        lists = {"added": self.report.added, "updated": self.report.updated, "moved": self.report.moved}
        lists.get(receipt.outcome, []).append(receipt.source)
        self.pass_over(receipt.outcome == "unchanged")
        self.report = replace(self.report, masked=self.report.masked + receipt.masked)
        return receipt.source

    def pass_over(self, unchanged: int) -> None:
        self.report = replace(self.report, unchanged=self.report.unchanged + unchanged)

    def skip(self, name: str, reason: str) -> None:
        self.report.skipped.append(Problem(name, reason))

    def fail(self, name: str, reason: str) -> None:
        self.report.failed.append(Problem(masked(name), masked(reason)))

    def warn(self, name: str, reason: str) -> None:
        self.report.warnings.append(problem := Problem(masked(name), masked(reason)))
        log.warning("%s: %s", problem.path, problem.reason)

    def _talk(self, talk: Conversation, name: str, provenance: Provenance) -> IntakeResult | None:
        watched = _Watched(talk.messages)
        # A conversation with an id of its own outlives its file, which may be only an earlier copy of it.
        placed = Provenance(talk.origin, provenance.fields, provenance.modified) if talk.origin else provenance
        receipt = self.intake(talk.private, placed.origin).conversation(
            replace(talk, messages=watched), placed, whole=not talk.origin
        )
        if talk.with_agent and not watched.heard:
            self.warn(name, f"no message from a person was recognised in {talk.origin or 'it'}; its format may be new")
        return receipt


class _Watched:
    """Notes whether a person speaks, as the messages go by."""

    def __init__(self, messages: Iterable[Message]) -> None:
        self._messages, self.heard = messages, False

    def __iter__(self) -> Iterator[Message]:
        for message in self._messages:
            self.heard = self.heard or message.speaker == USER
            yield message
