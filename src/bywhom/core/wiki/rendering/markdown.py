"""Stored text as Markdown that keeps its structure, and can add no HTML, picture, footnote, callout or section."""

import posixpath
import re
import textwrap
from collections.abc import Callable, Iterator
from functools import partial

from markdown_it.tree import SyntaxTreeNode

from bywhom.base.text.escaping import as_a_line, escape, one_line
from bywhom.base.text.markup import BULLET
from bywhom.core.wiki.rendering.parsing import as_written, blocks_of
from bywhom.core.wiki.rendering.spans import Spans, joined, longest_run, words_of

_MAY_BE_MARKED = re.compile(r"[\\`*_<\[~]")
_TASK_BOX = re.compile(r"\\\[([ xX])\\\] ")
# GitHub takes these for callouts even if their brackets are escaped.
_CALLOUT = re.compile(r"^\\\[!(\w+)\\\][+-]?")
# GitHub and Obsidian draw or run such a block, and do not show it.
_ACTIVE_LANGUAGE = re.compile(r"mermaid|math|geojson|topojson|stl|dataview\w*|query|base", re.IGNORECASE)
# The levels above it are the page's title and its sections.
_HIGHEST_HEADING = 3


def escaped(text: str) -> str:
    """Text that is no Markdown, on one line. Every mark in it is shown."""
    return as_a_line(escape(one_line(text)))


def inline(text: str) -> str:
    """The text on one line, to go anywhere. It keeps its code and emphasis, and of a link only the words."""
    if not _MAY_BE_MARKED.search(text):
        return escaped(text)
    return as_a_line(Spans(quoted=False, links=False, pipes=None).of(one_line(text)))


def blocks(text: str, after: str, quoted: bool = False) -> str:
    """The text with its structure. `after` follows its last words that are not code or a table.

    `quoted` is for a source's own words, whose markup and relative links mean nothing on a page.
    """
    writer = _Blocks(after, quoted)
    made = writer.of(blocks_of(text))
    return "\n\n".join(filter(None, (made, "" if writer.has_words else f"Source:{after}")))


def labelled(label: str, text: str) -> str:
    """Stored text that opens with a label. A list, a table or code starts on a line of its own."""
    is_prose = [node.type for node in blocks_of(text)[:1]] == ["paragraph"]
    return f"{label} {text}" if is_prose else f"{label}\n\n{text}"


def flattened(text: str, keep_code: bool = False) -> str:
    """The text's words on one line, without marks but for those of `keep_code`. Semicolons part items and rows."""
    line = ""
    for words, is_listed in _lines(blocks_of(text), partial(words_of, keep_code=keep_code)):
        line += (";" if is_listed and line[-1:] not in ".!?:;,。！？：；，、" else "") + f" {words}" if words else ""
    return one_line(line)


def paragraphs(text: str) -> list[str]:
    """The words of each paragraph that is in no list, table or block quote. Code keeps its backticks."""
    found = (words_of(_content(node), keep_code=True) for node in blocks_of(text) if node.type == "paragraph")
    return [one for one in found if one]


def link(title: str, source: str, target: str) -> str:
    """A link from one path in a bundle to another. It is relative, so that it works wherever the bundle is."""
    return f"[{inline(title)}]({posixpath.relpath(target, posixpath.dirname(source) or '.')})"


class _Blocks:
    """Writes from the last block to the first, so that `after` goes on the first words that it meets."""

    def __init__(self, after: str, quoted: bool) -> None:
        self._after, self._quoted, self.has_words = after, quoted, False

    def of(self, nodes: list[SyntaxTreeNode], in_item: bool = False) -> str:
        made = ""
        for node in reversed(nodes):
            if text := self._block(node):
                # Only such a list may follow a paragraph's last line at once.
                is_tight = in_item and node.type == "paragraph" and re.match(r"(?:-|1[.)]) \S", made)
                made = text + ("\n" if is_tight else "\n\n") + made if made else text
        return made

    def _block(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "paragraph":
                lines = Spans(self._quoted).of(as_written(_content(node))).split("\n")
                return self._marked("  \n".join(filter(None, map(as_a_line, lines))))
            case "heading":
                words = self._marked(one_line(Spans(self._quoted).of(one_line(_content(node)))))
                return f"{'#' * max(_HIGHEST_HEADING, int(node.tag[1]))} {words}" if words else ""
            case "bullet_list" | "ordered_list":
                return "\n".join(filter(None, reversed([self._item(item) for item in reversed(node.children)])))
            case "blockquote":
                lines = self.of(node.children).splitlines()
                return "\n".join("> " + _CALLOUT.sub(r"**\1**", line) if line else ">" for line in lines)
            case "table":
                return self._table(node.meta["rows"])
            case "code_block" if BULLET.match(node.content):
                return self.of(blocks_of(textwrap.dedent(node.content).lstrip()))
            case "code_block" | "fence":
                return _fenced(node.content, node.info)
        return ""

    def _marked(self, words: str) -> str:
        if self.has_words or not words:
            return words
        self.has_words = True
        return joined(words, self._after)

    def _item(self, item: SyntaxTreeNode) -> str:
        marker, text = f"{item.info}{item.markup}" if item.info else "-", self.of(item.children, in_item=True)
        if not text:
            return marker if item.info else ""
        if box := _TASK_BOX.match(text):
            text = f"[{box[1]}] {text[box.end() :]}"
        indented = textwrap.indent(text, " " * (len(marker) + 1))
        # Whatever splits a page into sentences knows a fence only at the start of a line.
        return f"{marker}\n{indented}" if text.startswith("```") else f"{marker} {indented.lstrip()}"

    def _table(self, rows: list[list[str]]) -> str:
        spans, width = Spans(self._quoted, pipes="\\|"), max(map(len, rows))
        cells = [[one_line(spans.of(one_line(cell))) for cell in row] for row in rows]
        cells[0] += [""] * (width - len(cells[0]))
        return "\n".join(f"| {' | '.join(row)} |" for row in [cells[0], ["---"] * width, *cells[1:]])


def _content(node: SyntaxTreeNode) -> str:
    return node.children[0].content


def _fenced(code: str, info: str) -> str:
    language = found[0] if (found := re.match(r"\w[\w+#.-]{0,30}", info.strip())) else ""
    fence, code = "`" * max(3, longest_run(code) + 1), code.strip("\n")
    return f"{fence}{'text' if _ACTIVE_LANGUAGE.fullmatch(language) else language}\n{code}\n{fence}" if code else ""


def _lines(
    nodes: list[SyntaxTreeNode], words: Callable[[str], str], is_listed: bool = False
) -> Iterator[tuple[str, bool]]:
    """The words of each paragraph, row or block of code, and whether it is one of a list."""
    for node in nodes:
        if node.type == "inline":
            yield words(node.content), is_listed
        elif node.type == "table":
            yield from ((", ".join(filter(None, map(words, row))), True) for row in node.meta["rows"])
        elif node.type in ("code_block", "fence"):
            yield one_line(node.content), False
        else:
            yield from _lines(node.children, words, is_listed or node.type == "list_item")
