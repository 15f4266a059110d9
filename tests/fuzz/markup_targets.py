"""Targets for the readers of markup, with inputs to start from."""

import json

from bywhom.base.text.markup import plain
from bywhom.nlp.units import units
from bywhom.readers import slack
from bywhom.readers.markdown import as_shown
from bywhom.readers.rst import as_markdown
from fuzz.reader_targets import read


def markdown(content):
    """No line is gained or lost, but for a table that has too few for its rows."""
    text = content.decode(errors="replace").replace("\r", "").replace("\0", "")
    shown, tables = as_shown(text)
    assert tables or shown.count("\n") == text.count("\n")
    units(text), plain(text), slack.readable(text, {})
    return read("a.txt", content)


def rst(content):
    """Code at the very end gains a line for its fence."""
    text = content.decode(errors="replace")
    assert as_markdown(text).count("\n") - text.count("\n") in (0, 1)
    return read("a.rst", content)


def html(content):
    return read("a.html", content)


def notebook(content):
    return read("a.ipynb", content)


def mail(content):
    return read("a.eml", content)


def code(content):
    return read("a.sh", content)


_PAGE = (
    "<style>.a,p#b{display:none}@media print{.c{text-decoration:line-through}}</style>\n<h1>A <s>b</s></h1>\n"
    "<ol start=3 type=i reversed>\n<li value=2><input type=checkbox checked> c<ul><li class=a>d</ul></li>\n</ol>\n"
)
_TABLE = "<table><tr><th colspan=2>A<tr><td rowspan=2>1<sup>2</sup><td><a href=/b>c</a><img alt=d><tr><td>3</table>\n"
_DETAILS = "<details><summary>A</summary>\n<p hidden>b</p><pre><code>&lt;c&gt;\n</code></pre><!-- d --><br></details>"
_OUTPUTS = [{"text": ["a\n"]}, {"data": {"text/html": _TABLE}}, {"ename": "B", "evalue": "c"}]
_HEADERS = "From: =?utf-8?q?A?= <a@a.example>\nDate: Mon, 2 Mar 2026 10:00 +0000\nSubject: B\n"
_SEEDS = {
    markdown: [
        _PAGE + _TABLE,
        _DETAILS,
        "# A\n\nDate: 02/03/2026\n\n- [ ] ~~b~~ `c` ~d~\n\n| e |\n|--|\n| ☐ Yes ☒ No |",
    ],
    rst: [
        "===\nA\n===\n\n:Date: 2026\n\n#. :ref:`b <c>`, `d <e>`_, f_ |g| [#]_::\n\n     h\n\n.. |g| replace:: i\n"
        ".. _f: j",
        "+---+---+\n| a | b |\n+===+===+\n| c | d |\n|   +---+\n|   | e |\n+---+---+\n\n"
        "== ==\na  b\n== ==\nc  d\n== ==",
        ".. note:: a\n\n   .. code:: b\n\n      c\n\n.. list-table::\n\n  * - a\n    - b\n\n"
        ".. csv-table::\n  :delim: ;\n\n  a;b",
    ],
    html: [_PAGE, _TABLE, _DETAILS],
    notebook: [
        json.dumps({"cells": [{"cell_type": "markdown", "source": ["# A\n", _PAGE]}], "metadata": {"title": "B"}}),
        json.dumps({"cells": [{"cell_type": "code", "source": "a()", "outputs": _OUTPUTS}]}),
        json.dumps({"worksheets": [{"cells": [{"cell_type": "heading", "level": 2, "source": "A"}]}]}),
    ],
    mail: [
        f"{_HEADERS}Content-Type: text/plain; charset=cp1252; format=flowed\n\nc \nd",
        f"{_HEADERS}Content-Type: multipart/alternative; boundary=x\n\n--x\n\nc\n--x\n"
        f"Content-Type: text/html\n\n{_PAGE}\n--x--",
        f"From a 10:00\n{_HEADERS}\nc\n\nFrom b 11:00\n{_HEADERS}Content-Type: message/rfc822\n\n{_HEADERS}\nd",
    ],
    code: ["#!/bin/sh\n# A\n\nfunction b {\n  c\n}\n", "class A:\n\n    def b(): pass\n", "a " * 2000],
}
TARGETS = {target.__name__: target for target in _SEEDS}
SEEDS = {target.__name__: seeds.copy for target, seeds in _SEEDS.items()}
