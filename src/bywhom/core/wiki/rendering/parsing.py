"""Stored text as a tree of blocks and spans. No word is lost, whether or not the text was meant as Markdown."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.tree import SyntaxTreeNode

from bywhom.base.text.escaping import one_line, printable
from bywhom.base.text.sentences import unwrapped
from bywhom.core.wiki.rendering.parsing_inline import keep_code_like_words, read_foreign_markup

MOST_NESTED = 100
"""For a parser's `maxNesting`. A list within a list counts as two."""

_TABLE_RULE = re.compile(r"\|? *:?-+:? *(?:\| *:?-+:? *)*\|?")
_LATER_ITEM = re.compile(r"(?!1[.)])\d+[.)] ")
_TYPED_BREAK = re.compile(r"(?:  |(?<![:\\\s])\\)\n|(?<=[.!?])\\\Z")
_WIDE_MARKS = "[、。「-】！（），：；？“”]*"
_BOLD = rf"(`+).+?\1|\*\*({_WIDE_MARKS})([^*\n]+?)({_WIDE_MARKS})\*\*"


def blocks_of(text: str) -> list[SyntaxTreeNode]:
    """The blocks, whose spans are left for `spans_of`. A table is one node, with the cells in `meta["rows"]`."""
    lines = re.sub("[\u2028\u2029]", " ", printable(text, " "))
    return SyntaxTreeNode(_block_parser().parse(re.sub(r"(?m)^([ \t]*)•(?=[ \t])", r"\1-", lines))).children


def spans_of(text: str, quoted: bool) -> list[SyntaxTreeNode]:
    """`quoted` is for a source's own words, whose HTML and template marks its readers never saw."""
    text = text if text.isascii() else re.sub(_BOLD, _with_marks_outside, text)
    return SyntaxTreeNode(_span_parser().parseInline(text, {"quoted": quoted})[0].children or []).children


def as_written(text: str) -> str:
    """A paragraph with only the line ends that its writer meant, as in a chat or an address."""
    lines = (line for part in _TYPED_BREAK.split(text) for line in unwrapped(part).split("\n"))
    return "\n".join(filter(None, map(one_line, lines)))


def _with_marks_outside(bold: re.Match[str]) -> str:
    """To Markdown, `**注意：**必须` is no bold: its last mark stands between punctuation and a letter."""
    before, after = bold.string[bold.start() - 1 : bold.start()], bold.string[bold.end() : bold.end() + 1]
    is_against_a_letter = (bold[2] and before.isalnum()) or (bold[4] and after.isalnum())
    return f"{bold[2]}**{bold[3]}**{bold[4]}" if is_against_a_letter else bold[0]


@cache
def _block_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": MOST_NESTED})
    # A paragraph with a rule straight under it is a heading to Markdown, but not to its writer.
    parser.disable(["inline", "text_join", "reference", "lheading"])
    parser.block.ruler.before("code", "too_deep", _too_deep)
    parser.block.ruler.before("code", "under_indented", _under_indented)
    parser.block.ruler.after("heading", "rows", _table, {"alt": ["paragraph"]})
    return parser


@cache
def _span_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("strikethrough").disable("entity")
    return parser.use(keep_code_like_words).use(read_foreign_markup)


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The parser would drop whatever is nested past its limit, so that becomes a paragraph."""
    return state.level >= MOST_NESTED - 10 and paragraph(state, start, end, silent)


def _under_indented(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Writers indent by two under "1.", where Markdown asks for three. This widens the item, and takes no line."""
    if not state.tokens or state.tokens[-1].type != "list_item_open":
        return False
    marker = re.search(r"\S+ *$", state.src[state.bMarks[start] : state.bMarks[start] + state.tShift[start]])
    least = state.blkIndent - len(marker[0]) + 2 if marker else state.blkIndent
    for n in (n for n in range(start + 1, end) if not state.isEmpty(n)):
        if state.sCount[n] < least or _LATER_ITEM.match(state.src, state.bMarks[n] + state.tShift[n]):
            break
        if state.sCount[start] - state.sCount[n] < 4:
            state.blkIndent = min(state.blkIndent, state.sCount[n])
    return False


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Unlike GitHub's tables, these need no rule under the first row, and keep the cells that it has no name for."""
    lines: list[str] = []
    for n in range(start, min(end, start + 2) if silent else end):
        line = state.src[state.bMarks[n] + state.tShift[n] : state.eMarks[n]].strip()
        if "|" not in line or state.sCount[n] < state.blkIndent:
            break
        if n == start + 1 and not (lines[0].startswith("|") or _TABLE_RULE.fullmatch(line)):
            break
        if n > start and lines[0].startswith("|") and not line.startswith("|"):
            break
        lines.append(line)
    has_rule = len(lines) > 1 and _TABLE_RULE.fullmatch(lines[1])
    if not (has_rule or (lines and re.fullmatch(r"\|.+\|", lines[0]))):
        return False
    if not silent:
        rows = (line.removeprefix("|") for n, line in enumerate(lines) if n != 1 or not has_rule)
        cells = [re.split(r"(?<!\\)\|", re.sub(r"(?<!\\)\|$", "", row)) for row in rows]
        state.push("table", "table", 0).meta = {"rows": [[one.replace("\\|", "|") for one in row] for row in cells]}
        state.line = start + len(lines)
    return True
