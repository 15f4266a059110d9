"""The calls about a repository as a whole."""

import os

from bywhom.api.memory.reading import ReadOperations, asker_for
from bywhom.api.operations import Access, operation
from bywhom.base.arguments import Date
from bywhom.base.records import Answer, Claim, Filter, Location
from bywhom.base.records.repository import DiffReport, Digest, InitReport
from bywhom.base.text.strings import checked_text
from bywhom.core.search.browse import filter_of
from bywhom.core.state.paths import project_path


class RepositoryOperations(ReadOperations):
    @operation(Access.LOCAL)
    def init(self, *, code: bool | None = None) -> InitReport:
        """Takes in this project's documents, decision records and history, or what is new in them.

        With `code`, it takes in the source code too. By default it does as it did the last time.
        """
        from bywhom.core.ask.question import parse
        from bywhom.core.repository.first_day import first_day

        session = self._session
        session.require_owner("set up")
        ingestor = session.ingestor(None, None)

        def ask(question: str) -> Answer:
            """These questions are made of stored text, and are not the caller's own words."""
            return asker_for(session.stores(), Filter(), ()).ask(parse(question, []), None)

        return first_day(session.project, ingestor, session.actor, code, ask)

    @operation(Access.READ)
    def digest(self, *, since: Date | None = None, until: Date | None = None, format: str = "text") -> Digest:
        """What was decided, changed, disputed and turned stale, by default in the last seven days.

        The format is `text`, `markdown` or `slack`. It is for passing on, so it has only what the team may read.
        """
        from bywhom.core.repository.digest import digest

        store = self._session.store().for_the_team()
        return digest(store, filter_of(store.index, store.audiences, since, until, None, None, None, {}, None), format)

    @operation(Access.LOCAL)
    def diff(self, range: str | None = None, *, staged: bool = False, format: str = "text") -> DiffReport:
        """Checks a change: what governs its paths, whose evidence it removes, and what it outdates in the docs.

        The range is as for git. The format is `text`, `markdown` or `github`. It tells only what the team may read.
        """
        from bywhom.core.repository.change import change_of
        from bywhom.core.repository.diff import check_change

        session = self._session
        change = change_of(session.project.tree, range and checked_text(range, "range"), staged)
        return check_change(session.store().for_the_team() if session.project.exists else None, change, format)

    @operation(Access.READ)
    def claims_for(self, path: Location) -> list[Claim]:
        """The relied-on claims that govern a path, the closest first, and then those that quote its document."""
        from bywhom.core.repository.annotations import claims_for

        stores = self._session.stores()
        return claims_for(stores, project_path(stores[0].tree, checked_text(os.fspath(path), "path")))
