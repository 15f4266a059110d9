"""What erasing asks of the index. It serves the store's owner, and so takes no audiences."""

from collections.abc import Iterable

from bywhom.storage.index.tables import Tables
from bywhom.storage.sql import listed

# This file exists while erased words are being taken out, so that a killed process leaves a sign.
SCRUBBING = "local/scrubbing"


class ErasedIndex:
    def __init__(self, database: Tables) -> None:
        self._db = database

    def has(self, id: str, audience: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM blanks WHERE audience = ? AND id = ?", (audience, id)))

    def ids(self, audience: str) -> set[str]:
        return {id for (id,) in self._db.rows("SELECT id FROM blanks WHERE audience = ?", (audience,))}

    def lingering(self) -> list[tuple[str, str]]:
        """The audience and id of each erased event whose body is still in a log."""
        return self._db.rows("SELECT audience, id FROM blanks WHERE lingers")

    def holders(self, blob: str, audience: str | None) -> list[str]:
        """The sources, in one audience or in all, whose text or original this is."""
        held = "SELECT id FROM sources WHERE ?1 IN (text, original) AND audience = coalesce(?2, audience)"
        return [id for (id,) in self._db.rows(held, (blob, audience))]

    def messages_of(self, sources: Iterable[str]) -> dict[str, str]:
        """For each message that is left of these conversations, its audience."""
        left = "SELECT id, audience FROM messages WHERE source $IN_LIST"
        return dict(self._db.rows(left, [listed(sources)]))

    def keys_but_for(self, ids: Iterable[str]) -> set[int]:
        """The vectors that are still needed once these events have gone."""
        kept = """SELECT key FROM passages WHERE NOT (event $IN_LIST)
            UNION SELECT key FROM claims $JOIN entries USING (number) WHERE NOT (id $IN_LIST)"""
        return {key for (key,) in self._db.rows(kept, [listed(ids)] * 2)}
