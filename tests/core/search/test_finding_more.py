import time

import pytest
from support.helpers import texts

from bywhom.base.text.captions import captioned
from bywhom.base.text.sentences import pieces, plain

both_ways = pytest.mark.parametrize("models", ["off", pytest.param("on", marks=pytest.mark.models)])


def add_files(memory, folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    memory.add(folder)


@both_ways
def test_a_note_is_found_by_its_path(memory, tmp_path, models):
    files = {
        "Heron rollout.md": "# Steps\n\nTell support first.\n",
        "vendors/Alder/terms.md": "# Terms\n\nInvoices are due in ten days.\n",
        "vendors/Birch/terms.md": "# Terms\n\nInvoices are due in sixty days.\n",
    }
    add_files(memory, tmp_path / "notes", files)
    assert texts(memory.search("heron"))[0] == "Tell support first."
    assert "sixty" in memory.search("Birch invoices")[0].text
    assert "ten" in memory.search("Alder invoices")[0].text


@pytest.mark.parametrize(
    ("origin", "path"),
    [
        ("example.com/acme/shop:vendors/Alder/terms.md", "vendors Alder. "),
        ("example.com/acme/shop:README.md", ""),
        ("shop:a/b/c/0007-payment-terms.md", "b c payment. "),
        ("/home/ana/Heron rollout.docx", "Heron rollout. "),
        ("C:/Users/ana/Alder/terms.xlsx#Sheet1", "Alder. "),
        ("/var/folders/x1/T/tmpab_cdefg/terms.md", ""),
        ("https://example.com/legal/late%20fees.html?page=2", "legal late fees. "),
        ("upload:0123456789abcdef/Alder.pdf", "Alder. "),
        ("text:0123456789abcdef", ""),
        ("slack:C01/1700000000.000100", ""),
    ],
)
def test_a_caption_has_only_the_telling_part_of_a_path(origin, path):
    assert captioned("Pay.", "document", "Terms", "", None, origin) == f"{path}Terms. Pay."


@pytest.mark.parametrize(
    ("marked", "shown"),
    [
        ('See [leave]({% page "/leave/" %}){:target="_blank"} first.', "See leave first."),
        ("See [leave]({{ site.url }}/leave). {: .note}", "See leave."),
        ("{% if x %}Ask <b>Ana</b>.<br/>Then<!-- or\nnot --> wait.{% endif %}", "Ask Ana. Then wait."),
        ("Read [the `guide`][1] and [this][].\n\n[1]: https://example.com", "Read the guide and this."),
        ("See :ref:`the rules <rules>`, {doc}`setup` and `it <https://example.com>`_.", "See the rules, setup and it."),
        (".. _keys:\n\n.. note:: Keys expire.\n   :class: wide", "Keys expire."),
        (".. deprecated:: 2.0\n   Use tokens.", "deprecated 2.0 Use tokens."),
        ('!!! note "Keys"\n    They expire.', "Keys They expire."),
        (":::{note}\nKeys expire.\n:::", "Keys expire."),
        ("```{note}\nSee {ref}`keys`.\n```", "See keys."),
        ("Write `<div>` or ``{% block %}`` or `{{ var }}`.", "Write <div> or {% block %} or {{ var }}."),
        ("```html\n<p>{% x %}<!-- y --></p>\n```", "<p>{% x %}<!-- y --></p>"),
    ],
)
def test_markup_is_dropped_and_code_is_kept(marked, shown):
    assert plain(marked) == shown


@pytest.mark.parametrize(
    "text", ["Run add <name> if a <b and c> d.", "Take grid[0][1] as {:.2f}.", "[ana]: fine", "!!! prod is down"]
)
def test_what_only_looks_like_markup_is_kept(text):
    assert plain(text) == text


@pytest.mark.parametrize(
    "part", ["x<!--", "{%", "{: a", "<a b=", "[a][", ":a:`", "`a <", "~ ", "~", "```{a}~~~{a}", ".. a:: ", "](", " \n"]
)
def test_unclosed_markup_takes_no_long_time(part):
    began = time.process_time()
    plain(part * 50_000)
    assert time.process_time() - began < 2


def test_bare_markup_is_no_sentence():
    text = "{% raw %}\n\n<!--\nSay why.\n\nBe brief.\n-->\n\nKeys <!-- Yes. All. --> expire. {: .note}"
    assert [plain(text[one.start : one.end]) for one in pieces(text) if one.kind != "rule"] == ["Keys expire."]
