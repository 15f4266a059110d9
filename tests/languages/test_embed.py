"""Changing `language`, and replicas that differ in it, with the real multilingual models."""

from pathlib import Path

import pytest
from support.helpers import write

from bywhom.base.settings import Settings
from bywhom.nlp.models import Models
from bywhom.nlp.models.encoder import Encoder

pytestmark = [pytest.mark.models, pytest.mark.multilingual]

HOURS = "Die Werkstatt öffnet an Werktagen um sieben Uhr."
PARTS = "Ersatzteile werden im hinteren Lager aufbewahrt."


def test_a_pair_has_only_the_models_own_marks():
    entail = Models(Settings().trying({"language": "multilingual"})).download(("entail",))[0]
    assert Encoder(Path(entail.folder)).card["marks"] == [[1], [2], [2]]


def test_what_was_added_under_english_is_found_from_english_after_the_change(memory):
    memory.add_text(HOURS)
    memory.add_text(PARTS)
    memory.settings.set("language", "multilingual")
    assert memory.status().unembedded is None
    assert memory.search("Where are spare parts kept?")[0].text == PARTS


def test_replicas_with_different_settings_agree_and_come_to_rest(replica, tmp_path):
    english, multilingual = both = replica("ana"), replica("bo")
    multilingual.settings.set("language", "multilingual")

    def tend():
        for one in (*both, *both):
            one.sync()
            one.wiki.build()
            one.garden()
            one.sync()
        english.sync()
        assert english.status().digest == multilingual.status().digest
        return english.status().digest

    page = write("werkstatt.md", f"# Werkstatt\n\n{HOURS} {PARTS}\n")
    for one in both:
        one.remotes.add(tmp_path / "remote")
    english.add(page, write("refunds.md", "# Refunds\n\nRefunds close after 30 days.\n"))
    english.sync()
    multilingual.sync()
    source = next(one for one in english.sources() if one.title == "Werkstatt")
    unread = english.remember("Die Werkstatt öffnet werktags um sieben Uhr.", source=source.id, quote=HOURS)
    stated = "Das hintere Lager dient zur Aufbewahrung von Ersatzteilen."
    read = multilingual.remember(stated, source=source.id, quote=PARTS)
    assert (unread.standing, read.standing) == ("unconfirmed", "supported")
    assert tend() == tend()

    # The cited words stay, and the English models can say nothing against them.
    english.add(write("werkstatt.md", f"# Werkstatt\n\n{HOURS} {PARTS}\n\nDer Hof ist nachts verschlossen.\n"))
    assert tend() == tend()
    for one in both:
        held = {claim.id: (claim.standing, claim.status) for claim in one.claims()}
        assert held[unread.id] == held[read.id] == ("supported", "current")
    assert english.wiki.tree() == multilingual.wiki.tree()
