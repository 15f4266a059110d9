"""Sentences, speakers and passages in languages other than English."""

import pytest

from bywhom.base.text.evident import evident_language
from bywhom.base.text.sentences import SPEAKER, chunks, pieces, shortened, speaker_pattern, unwrapped


@pytest.mark.parametrize(
    "marked",
    [
        "Wir nutzen z. B. Postgres bzw. MySQL. |Das kam am 3. März an. |Er sagte: „Gut.“ |Dann ging er.",
        "**Das ist fett.** |Dann kommt die Quelle.[1] |Und <!-- hier. Nicht --> das Ende.",
        "Это так, т. е. Иван прав. |Писал А. С. Пушкин. |как дела? |нормально",
        "Llegó la Sra. Ruiz. |¿Viene el Sr. García? |¡Sí!",
        "M. Dupont est là ! |Vient-il ? |Il a dit : « C'est fini. Partez ! » |Puis il l'a. |C'est l'été.",
        "彼は「終わった。帰ろう。」と言った。|次は3.5\nです！|本当？|「いいね。」|次。",
        "他说：“好。走吧。”|**版本是3.5！**|真的吗？|好!|行?|嗯。",
        "状态：已通过\n|这是标题\n|这是一个很长的句子，它被编辑器折成了两行来\n显示。",
        "Иван: релиз переносим на следующую неделю, потому что тесты падают\n|Ольга: ладно",
        "Der Text ist nicht \ud800 gültig. |Er wird trotzdem für uns geteilt.",
    ],
)
def test_sentences_end_where_their_language_ends_them(marked):
    text = marked.replace("|", "")
    assert [text[one.start : one.end] for one in pieces(text)] == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("Иван Петров: да", "Иван Петров"),
        ("Émile: oui", "Émile"),
        ("张三：好的", "张三"),
        ("山田 太郎: はい", "山田 太郎"),
        ("Ana：好的", "Ana"),
        ("他说：“好”", None),
        ("原因如下：", None),
        ("итого: пять", None),
        ("Marie : oui", None),
    ],
)
def test_speakers_in_other_scripts(line, name):
    assert ((match := SPEAKER.match(line)) and match[1]) == name


def test_french_may_put_a_space_before_a_speakers_colon():
    assert speaker_pattern("fr").match("Marie : oui")[1] == "Marie"


def test_a_wrapped_line_of_chinese_gains_no_space():
    text = "这是一个很长的句子，它被编辑器折成了两行来\n显示。后面还有一句话，用来把它变得更长一些。"
    assert unwrapped(text) == text.replace("\n", "")
    assert shortened(text, 30) == "这是一个很长的句子，它被编辑器折成了两行来显示。 …"


def test_a_passage_of_chinese_has_a_third_of_the_characters():
    text = "仓库每周一盘点，差异要在当天上报。" * 55
    spans = list(chunks(text, 1000))
    assert 250 < max(end - start for start, end in spans) < 350
    assert "".join(text[start:end] for start, end in spans) == text
    assert all(text[end - 1] == "。" for _, end in spans)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("We chose the MIT licence.", "en"),
        ("Summer fête", "en"),
        ("Zoë and José met at the café on Monday.", "en"),
        ("Rechnungen gehen immer an den Kunden.", "de"),
        ("合同由法务审核。", "zh"),
        ("アプリはFlutter製。", "ja"),
    ],
)
def test_another_language_must_be_evident(text, language):
    assert evident_language(text) == language
