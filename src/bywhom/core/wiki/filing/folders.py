"""Which folder a page belongs in, and how a crowded one is split."""

from collections import Counter

from bywhom.base.records.wiki import DECISION_PAGE, ENTITY, PROJECT, TOPIC, Folder, Move, Page
from bywhom.base.text.evident import evident_language
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.scripts import is_unspaced
from bywhom.base.text.terms import terms
from bywhom.core.search.nearness import nearness_of
from bywhom.core.state import ClaimHistory
from bywhom.core.store.store import Store
from bywhom.core.wiki.filing.directories import siblings_folder
from bywhom.core.wiki.filing.similarity import near_pages
from bywhom.core.wiki.layout import folder_path
from bywhom.core.wiki.page_claims import PageClaims
from bywhom.nlp.english.cues import VERBS
from bywhom.nlp.wording import is_stop_word, shared_wording, stem_of, words_in

USUAL_FOLDERS = {TOPIC: "topics", ENTITY: "entities", PROJECT: "projects", DECISION_PAGE: "decisions"}
CROWDED = 20
# In likeness: how much better a move must be.
_CLEARLY = 0.08
_FEWEST_IN_A_FOLDER = 3


def is_placed_by_hand(page_claims: PageClaims, page: Page) -> bool:
    return any(event.named("page") and event.body.folder is not None for event in page_claims.events(page))


class Router:
    def __init__(self, store: Store, page_claims: PageClaims) -> None:
        self._store, self._page_claims, every = store, page_claims, page_claims.folders()
        self._bars = nearness_of(store.models)
        self._closed = [f"{folder.path}/" for folder in every if folder.closed]
        self.open = [folder for folder in every if folder.path and self.is_open(folder.path)]

    def is_open(self, path: str) -> bool:
        return not f"{path}/".startswith(tuple(self._closed))

    def route(self, page: Page, histories: list[ClaimHistory], near: list[tuple[float, Page]]) -> str:
        """A described folder that fits, or a subfolder where its neighbours are, or else the usual one for its type."""
        scores = self._scores(page, histories, near) if "project" not in page.fields else {}
        usual = page.folder if self.is_open(page.folder) else ""
        return max(scores, key=scores.__getitem__, default=usual)

    def audit(self) -> list[Move]:
        """Pages that clearly fit another folder better. Those that a person has moved, or closed in, stay."""
        page_claims, moves = self._page_claims, []
        for page in page_claims.pages.values():
            if not is_placed_by_hand(page_claims, page) and self.is_open(page.folder) and "project" not in page.fields:
                scores = self._scores(page, page_claims.claims(page), self._near(page))
                best = max(scores, key=scores.__getitem__, default=page.folder)
                if best != page.folder and scores[best] >= scores.get(page.folder, 0) + _CLEARLY:
                    moves.append(Move(page, best))
        return moves

    def split(self, folder: Folder) -> list[Move]:
        """Each subfolder is named for a word that several titles share, and takes the pages that are near those too."""
        language = evident_language(" ".join(page.title for page in folder.pages))
        left, moves = {page: _words(page.title, language) for page in folder.pages}, []
        while True:
            counts = Counter(word for words in left.values() for word in words)
            most = len(folder.pages) / 2
            telling = [word for word, count in sorted(counts.items()) if _FEWEST_IN_A_FOLDER <= count <= most]
            if not telling:
                break
            word = max(telling, key=counts.__getitem__)
            pages = [page for page, words in left.items() if word in words]
            moves += [Move(page, folder_path(f"{folder.path}/{left[pages[0]][word]}")) for page in pages]
            left = {page: words for page, words in left.items() if page not in pages}
        moved = {move.page: move.folder for move in moves}
        for page in left if moved else ():
            for score, other in self._near(page)[:1]:
                if other in moved and score >= self._bars.neighbourly:
                    moves.append(Move(page, moved[other]))
        return moves

    def _near(self, page: Page) -> list[tuple[float, Page]]:
        near = near_pages(self._store, self._page_claims, self._page_claims.claims(page)[:8])
        return [(score, other) for score, other in near if other is not page]

    def _scores(self, page: Page, histories: list[ClaimHistory], near: list[tuple[float, Page]]) -> dict[str, float]:
        described = {
            one.path: f"{one.path.replace('/', ' ')}: {one.description}" for one in self.open if one.description
        }
        said = " ".join([f"{page.title}.", *(history.statement for history in histories[:3])])[:600]
        if described and (embedder := self._store.models.embedder()):
            vectors = embedder.embed([page.title, said, *described.values()])
            likeness = (vectors[2:] @ vectors[:2].T).max(1).tolist()
        else:
            likeness = [shared_wording(description, page.title) for description in described.values()]
        scores = {path: one for path, one in zip(described, likeness, strict=True) if one >= self._bars.fits_a_folder}
        for score, other in near[:1]:
            chosen = other.folder not in USUAL_FOLDERS.values() and other.type == page.type
            if chosen and score >= self._bars.neighbourly and self.is_open(other.folder):
                scores[other.folder] = max(score, scores.get(other.folder, 0))
        if described and (folder := self._siblings_folder(histories)) in described:
            scores[folder] = 1.0
        return scores

    def _siblings_folder(self, histories: list[ClaimHistory]) -> str:
        filed = (citation for history in histories[:1] if history.is_filed for citation in history.citations)
        sources = self._page_claims.state.support.sources(list(filed))
        return next((siblings_folder(self._page_claims, source) for source in sources), None) or ""


def _words(title: str, language: str) -> dict[str, str]:
    """A title's words, by stem. Verbs are left out, since they make poor folder names."""
    found = terms(title) if language == ENGLISH else words_in(title.casefold())
    words = [
        one
        for one in found
        if not is_stop_word(one, language) and one.isalpha() and (len(one) > 2 or is_unspaced(one[0]))
    ]
    stemmed = {stem_of(word, language): word for word in words}
    return {stem: word for stem, word in stemmed.items() if language != ENGLISH or stem not in VERBS}
