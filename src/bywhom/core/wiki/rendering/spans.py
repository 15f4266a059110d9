"""A paragraph's words, written again as Markdown in which every mark is either formatting or escaped."""

import re
from urllib.parse import quote

from markdown_it.tree import SyntaxTreeNode

from bywhom.base.text import scripts
from bywhom.base.text.escaping import escape, one_line
from bywhom.core.wiki.rendering.parsing import spans_of
from bywhom.core.wiki.rendering.parsing_inline import WEB_ADDRESS

# A passage may start or end within a run of bold sentences.
_CUT_EMPHASIS = re.compile(r"(?<=\w[.!?:])\*\*(?!\S)|(?<!\S)\*\*(?=[A-Z][a-z]* )")


class Spans:
    """`pipes` is how a "|" is written in code. With None, where a table may or may not be around it, that is text."""

    def __init__(self, quoted: bool, links: bool = True, pipes: str | None = "|") -> None:
        self._quoted, self._links, self._pipes = quoted, links, pipes

    def of(self, text: str) -> str:
        return self._all(spans_of(text, self._quoted))

    def _all(self, nodes: list[SyntaxTreeNode]) -> str:
        made = ""
        for node in nodes:
            made = joined(made, self._span(node))
        return made

    def _span(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "em" | "strong" | "s":
                words = one_line(self._all(node.children))
                return f"{node.markup}{words}{node.markup}" if words else ""
            case "code_inline":
                return self._code(node.content)
            case "link":
                return self._link(node, str(node.attrs["href"]))
            case "image":
                return self._addressed(escape(one_line(node.content)), str(node.attrs["src"]))
            case "softbreak" | "hardbreak":
                return "\n"
        return escape(_CUT_EMPHASIS.sub("", node.content) if self._quoted else node.content)

    def _link(self, node: SyntaxTreeNode, target: str) -> str:
        is_kept = self._links and WEB_ADDRESS.match(target)
        if node.markup == "autolink":
            words = node.children[0].content
            return f"<{words}>" if is_kept and not re.search(r"[|`\[]", words) else escape(words)
        # A link within a link would undo the outer one.
        words = one_line(Spans(self._quoted, False, self._pipes)._all(node.children))
        address = quote(target, safe="%/:?#@!$&'*+,;=~", errors="replace")
        return f"[{words or escape(target)}]({address})" if is_kept else self._addressed(words, target)

    def _addressed(self, words: str, target: str) -> str:
        """A source keeps its own addresses. One that a person gave would be lost, so it is shown."""
        return f"{words} ({self._code(target)})".lstrip() if self._links and not self._quoted else words

    def _code(self, code: str) -> str:
        if self._pipes is None and "|" in code:
            return escape(code)
        ticks, code = "`" * (longest_run(code) + 1), one_line(code).replace("|", self._pipes or "|")
        space = " " if "`" in code else ""
        return f"{ticks}{space}{code}{space}{ticks}" if code else " "


def words_of(text: str, keep_code: bool = False) -> str:
    """Words that are struck out keep their marks, or they would seem to hold."""
    return one_line("".join(_bare(node, keep_code) for node in spans_of(scripts.joined(text), quoted=True)))


def joined(before: str, after: str) -> str:
    """Two pieces of Markdown, kept from making a picture, Obsidian's footnote or any other mark where they meet."""
    if after.startswith("[") and before.endswith(("!", "^")) and not after.startswith("[^"):
        return f"{before[:-1]}\\{before[-1]}{after}"
    would_merge = before[-1:] + after[:1] == "``" or before[-1:] + after[:2] == "\\[^"
    return f"{before} {after}" if would_merge else before + after


def longest_run(code: str) -> int:
    return max(map(len, re.findall("`+", code)), default=0)


def _bare(node: SyntaxTreeNode, keep_code: bool) -> str:
    if node.type == "code_inline" and keep_code and "`" not in node.content:
        return f"`{node.content}`"
    if node.token:
        return " " if node.type.endswith("break") else node.content
    words = "".join(_bare(child, keep_code) for child in node.children)
    return f"~~{words}~~" if node.type == "s" else words
