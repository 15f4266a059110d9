"""No rule that reads English runs on other text, and the English models do not answer from it."""

import logging
from dataclasses import replace

import pytest
from support.helpers import dialogue

from bywhom.api.memory.reading import finder_for
from bywhom.base.records import Answer, Filter, Message
from bywhom.core.ask.choosing import Option
from bywhom.core.ask.excerpts import excerpt_around
from bywhom.core.ask.gathering import Gathered
from bywhom.core.ask.overlap import Overlap
from bywhom.core.ask.passages import PassageLoader
from bywhom.core.ask.polarity import as_statements
from bywhom.core.ask.question import ROOM, parse
from bywhom.core.ask.quoting import labelled, quoted, with_highlight
from bywhom.core.ask.refusal import names_a_stranger
from bywhom.core.ask.signals import Candidate
from bywhom.core.search.passages import Ranked

TRAVEL = (
    "Für Dienstreisen nach München buchen wir die Bahn. Das Hotel darf höchstens 120 Euro pro Nacht kosten. "
    "Die Belege müssen innerhalb von zwei Wochen eingereicht werden."
)


def asked(text, language, earlier=()):
    return replace(parse(text, earlier), language=language)


def finder_of(memory):
    store = memory._session.store()
    return finder_for([store], [store.state()])


def option_at(memory, source, words):
    store = memory._session.store()
    [passage] = [one for one in store.index.passages_of(source, 0, 1000) if words in one.text]
    view = PassageLoader(store.index, store.blobs).open(Ranked(passage, 0.0))
    [unit] = [n for n in view.own if words in view.units[n].words]
    return Option(excerpt_around(view, unit, ROOM, False), Candidate(view, unit), 1.0)


def gathered_at(option):
    return Gathered([option.best.view.ranked], [option.best.view], [])


@pytest.mark.parametrize(
    ("typed", "language", "parts"),
    [
        ("¿cuál es el límite? ¿quién lo aprueba?", "es", ["¿Cuál es el límite?", "¿Quién lo aprueba?"]),
        ("住宿标准是多少？谁来审批？", "zh", ["住宿标准是多少?", "谁来审批?"]),
        ("Wie hoch ist das Limit? Wer genehmigt es?", "de", ["Wie hoch ist das Limit?", "Wer genehmigt es?"]),
        ("Wer zahlt bei Müller & was gilt dort?", "de", ["Wer zahlt bei Müller & was gilt dort?"]),
        ("会議はいつですか。", "ja", ["会議はいつですか?"]),
    ],
)
def test_only_its_marks_part_a_question(typed, language, parts):
    found = asked(typed, language).parts()
    assert [(part.text, part.language) for part in found] == [(part, language) for part in parts]


def test_a_german_word_is_not_taken_for_an_english_auxiliary():
    question = "Was the Hotel kostet?"
    assert as_statements(asked(question, "en"))
    assert as_statements(asked(question, "de")) is None


def test_a_long_chinese_turn_leaves_room_for_the_follow_up():
    earlier = [Message("", "user", "我们下个月去上海出差。" * 40)]
    assert len(asked("那住宿呢？", "zh", earlier).wordings[1]) <= 121


def test_a_chinese_excerpt_has_fewer_characters(memory):
    ferries = "".join(f"第{n}号渡轮每天早上从北边的码头出发。" for n in range(10, 28))
    text = option_at(memory, memory.add_text(ferries), "第15号").excerpt.text
    assert "第15号" in text
    assert ROOM // 4 < len(text) < ROOM // 2.5 < len(ferries)


def test_items_keep_the_heading_that_may_turn_their_sense(memory):
    filler = " ".join(f"Die Fähre Nummer {n} legt am nördlichen Kai ab." for n in range(16))
    text = f"# Fähren\n\n## Nicht mehr erlaubt\n\n{filler}\n\nSeit dem Sommer:\n\n- Hunde an Deck\n- Fahrräder"
    assert option_at(memory, memory.add_text(text), "Hunde").excerpt.text.startswith("Nicht mehr erlaubt:")


def test_a_message_comes_with_its_question_and_the_turns_that_may_correct_it(memory):
    turns = dialogue(
        "小王: 年会定在哪一天？",
        "小李: 年会定在一月十八日。",
        "小王: 礼堂那天已经有人预订了。",
        "小张: 午饭吃什么？",
        "小李: 那年会改到一月二十五日。",
    )
    option = option_at(memory, memory.add_conversation(turns, title="筹备"), "十八日")
    answer = quoted(asked("年会是哪天？", "zh"), option, finder_of(memory))
    assert [cited.quote for cited in answer.citations] == [turns[n]["text"] for n in (0, 1, 2, 4)]


def test_with_no_reader_the_likeliest_sentence_is_highlighted(memory):
    option = option_at(memory, memory.add_text(TRAVEL), "Hotel")
    answer = with_highlight(Answer(True, option.excerpt.text, []), option, asked("Was darf das Hotel kosten?", "de"))
    assert answer.text[slice(*answer.highlight)] == "Das Hotel darf höchstens 120 Euro pro Nacht kosten."


def test_a_long_title_with_no_spaces_is_still_named(memory):
    lead = option_at(memory, memory.add_text(TRAVEL), "Hotel")
    second = option_at(memory, memory.add_text("住宿标准是每晚五百元。", title="差旅费用管理办法" * 6), "住宿")
    assert labelled(Answer(True, "", []), second, lead).text.startswith("From 差旅费用")


@pytest.mark.parametrize(
    ("question", "language"), [("Was darf die Unterkunft kosten?", "de"), ("How do we get to Munich?", "en")]
)
def test_a_capital_is_no_strangers_name_outside_english(memory, question, language):
    gathered = gathered_at(option_at(memory, memory.add_text(TRAVEL), "Hotel"))
    assert not names_a_stranger(asked(question, language), gathered, Filter(None), finder_of(memory))


def test_shared_words_count_only_within_a_language(memory):
    option = option_at(memory, memory.add_text(TRAVEL), "Hotel")

    def signals(question):
        return dict(Overlap(question, gathered_at(option)).of_passage(option.best.view))

    within, across = signals(asked("Was kosten die Hotels?", "de")), signals(asked("What may a room cost?", "en"))
    assert (within["other language"], within["passage covers"]) == (False, pytest.approx(1))
    assert "name lacking" not in within
    assert across["other language"]
    assert "passage covers" not in across


def test_a_refusal_does_not_say_that_a_word_is_absent_from_another_language(memory):
    memory.add_text(TRAVEL)
    reason = memory.ask("Wie teuer darf die Unterkunft für uns sein?").reason
    assert "Unterkunft" in reason
    assert "die" not in reason.partition(".")[0]
    assert "Nothing mentions" not in reason


@pytest.mark.models
@pytest.mark.parametrize(
    ("text", "question", "unread"),
    [
        (TRAVEL, "How many Euro may a hotel cost?", "The nearest passage"),
        ("A hotel may cost at most 120 euros a night.", "Wie viel darf ein Hotel höchstens kosten?", "The question"),
    ],
)
def test_the_english_models_refuse_and_name_the_setting(memory, caplog, text, question, unread):
    memory.add_text(text)
    with caplog.at_level(logging.WARNING, "bywhom"):
        answers = [memory.ask(question) for _ in range(2)]
    for answer in answers:
        assert not answer.answered
        assert f"{unread} is not in English" in answer.reason
        assert "set `language` to `multilingual`" in answer.reason
    assert caplog.text.count("`multilingual`") == 1
