"""What full text holds of a passage or a claim."""

from bywhom.base.text.language import ENGLISH
from bywhom.base.text.scripts import joined
from bywhom.base.text.stemming import added_stems
from bywhom.base.text.terms import terms
from bywhom.storage.index.tables import Tables


def add_text(database: Tables, table: str, number: int, audience: str, text: str, labels: str, language: str) -> None:
    """The engines stem English. Another language's stems follow the labels, so that phrases stay as they are."""
    if language == ENGLISH:
        database.add_words(table, number, audience, terms(text), terms(labels))
        return
    database.insert("languages", audience, language)
    stems = added_stems(f"{labels} {text}", language)
    database.add_words(table, number, audience, terms(joined(text)), [*terms(labels), *stems])
