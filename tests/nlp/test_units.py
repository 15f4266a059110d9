"""Units of text in other languages."""

from bywhom.nlp.units import needed_by, units

TABLE = "| Tarif | Plätze |\n| --- | --- |\n| Team | 25 |\n"


def test_a_row_in_another_language_gets_no_english_words():
    assert units(TABLE, language="de")[-1].words == "Tarif: Team; Plätze: 25"


def test_a_box_in_another_language_stays_a_box():
    empty, ticked = units("- [ ] Vertrag unterschreiben\n- [x] Angebot prüfen", language="de")
    assert (empty.words, empty.is_unticked) == ("☐ Vertrag unterschreiben", True)
    assert (ticked.words, ticked.unticked) == ("☒ Angebot prüfen", "")


def test_stems_follow_the_language():
    assert units("Die Verträge", language="de")[0].stems == units("Der Vertrag", language="de")[0].stems


def test_a_list_hangs_from_a_full_width_colon():
    found = units("以下项目已取消：\n\n- 年会\n- 团建", language="zh")
    assert needed_by(found, 2) == [0]


def test_each_sentence_of_a_mixed_text_has_its_own_language():
    text = (
        "We have moved all of the invoices to the new cluster, and the old one is now off for good. MIT licensed.\n\n"
        "Das wurde von der Leitung abgelehnt.\n\n"
        "They will tell us more about it when they are back from the trip. Отменено."
    )
    assert [unit.language for unit in units(text, language=None)] == ["en", "en", "de", "en", "ru"]
