"""Stored text as HTML. The text cannot add a tag, a picture or a script, and can link only to the web."""

import posixpath
import re
import textwrap
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Literal
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

from bywhom.base.records.wiki import Page
from bywhom.base.text.evident import evident_language
from bywhom.core.wiki.rendering.markdown import flattened
from bywhom.core.wiki.rendering.parsing import MOST_NESTED
from bywhom.core.wiki.rendering.parsing_inline import WEB_ADDRESS, keep_code_like_words
from bywhom.nlp.wording import is_stop_word
from bywhom.server.web.pages.links import url

Dialect = Literal["markdown", "words", "wiki"]
"""`words` is for text that may not be Markdown at all, in which `__init__` and `a*b*c` must stay as they are."""

# Noncharacters, which stand for the ends of a quote while its text is parsed.
_OPENS, _CLOSES = "\ufdd0", "\ufdd1"
_NOTE, _CALLOUT = re.compile(r"\[\^([\w-]+)\]"), re.compile(r"> \[!(NOTE|WARNING)\]\n")
_BLOCK_MARKS = re.compile(r"(?:[\s>#|*_`+-]|\d+[.)] )*")
_BARE_ADDRESS = r"\bhttps?://(?:[^\s<>()\"“”]|\([^\s<>()]*\))+(?<![.,;:!?'’\]])"
_LONGEST_HEADLINE = 320


class _Html(RendererHTML):
    """`env` has what differs between uses: `href` gives a link's address or none, and `note` a note's HTML."""

    def text(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        if env["dialect"] == "wiki" and not env.get("link"):
            return _wrap_matches(tokens[idx].content, _BARE_ADDRESS, '<a href="{0}" rel="noreferrer nofollow">{0}</a>')
        return _marked(tokens[idx].content, env)

    def softbreak(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return ("<br>" if env.get("breaks") else "") + _marked("\n", env)

    def code_inline(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return f"<code>{_marked(tokens[idx].content, env)}</code>"

    def fence(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        language = re.match(r"[\w+#.-]+", tokens[idx].info.strip())
        named = f' class="language-{language[0]}"' if language else ""
        return f'<pre tabindex="0"><code{named}>{_marked(tokens[idx].content, env)}</code></pre>'

    code_block = fence

    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return f'<span class="picture">Picture: {_marked(tokens[idx].content or "no description", env)}</span>'

    def link_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        env["link"] = href = env.get("href", _web_link)(str(tokens[idx].attrs["href"]))
        return f'<a href="{escape(href)}" rel="noreferrer nofollow">' if href else ""

    def link_close(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return "</a>" if env.pop("link", None) else ""

    def note(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return str(env["note"](tokens[idx].content))

    def renderToken(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        token = tokens[idx]
        # A cell's alignment is a style, which the policy forbids.
        token.attrs.pop("style", None)
        if token.type.startswith("heading") and env["dialect"] != "wiki":
            token.tag = f"h{min(6, int(token.tag[1]) + 1)}"
        html = super().renderToken(tokens, idx, options, env)
        if token.type == "table_open":
            return f'<div class="scrolls" tabindex="0">{html}'
        return f"{html}</div>" if token.type == "table_close" else html


def _web_link(href: str) -> str | None:
    return href if WEB_ADDRESS.match(href) else None


def _marked(text: str, env: dict[str, Any]) -> str:
    """A quote may run through many elements, so each piece of it has a mark of its own."""
    html = []
    for piece in re.split(f"([{_OPENS}{_CLOSES}])", text):
        if piece in (_OPENS, _CLOSES):
            env["ends"] = env.get("ends", "") + piece
        elif piece and env.get("ends") == _OPENS:
            html.append(f"<mark{'' if env.get('marked') else ' id=quote'}>{escape(piece)}</mark>")
            env["marked"] = True
        else:
            html.append(str(escape(piece)))
    return "".join(html)


def _note(state: StateInline, silent: bool) -> bool:
    if not (match := _NOTE.match(state.src, state.pos)):
        return False
    if not silent:
        state.push("note", "", 0).content = match[1]
    state.pos = match.end()
    return True


@cache
def _parser(dialect: Dialect) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": MOST_NESTED}, renderer_cls=_Html)
    parser.enable(["table", "strikethrough"])
    if dialect == "wiki":
        parser.inline.ruler.before("link", "note", _note)
    if dialect == "words":
        parser.use(keep_code_like_words).disable(["escape", "entity", "lheading", "code"])
    return parser


def _without_markers(text: str) -> str:
    return text.replace(_OPENS, "\ufffd").replace(_CLOSES, "\ufffd")


def prose(text: str, highlight: tuple[int, int] | None = None) -> Markup:
    text = _without_markers(text)
    if highlight:
        text = f"{text[: highlight[0]]}{_OPENS}{text[slice(*highlight)]}{_CLOSES}{text[highlight[1] :]}"
    # Only a source's page has the mark that a link scrolls to.
    return Markup(_parser("words").render(text, {"dialect": "words", "marked": True}))


def headline(text: str, longest: int = _LONGEST_HEADLINE) -> Markup:
    """Text on one line and with no links, so that it can go inside a link."""
    line = flattened(text) if re.search(r"\n|^>|^#+ ", text.strip()) else text
    short = textwrap.shorten(line[: 4 * longest], longest, placeholder="…")
    short = line[:longest] + "…" if short == "…" else short
    env = {"dialect": "words", "href": lambda href: None}
    return Markup(_parser("words").renderInline(_without_markers(short), env))


def verbatim(text: str, start: int, end: int) -> Markup:
    text = _without_markers(text)
    return Markup(_marked(f"{text[:start]}{_OPENS}{text[start:end]}{_CLOSES}{text[end:]}", {}))


def formatted(text: str, start: int, end: int, dialect: Dialect, breaks: bool = False) -> Markup | None:
    """HTML with a span marked. None if formatting would hide an end of the span, as in a link's address.

    With `breaks`, each line of a paragraph stays a line.
    """
    text, env = _without_markers(text), dict[str, Any](dialect=dialect, breaks=breaks)
    if start < end:
        start = min(end, marks.end()) if (marks := _BLOCK_MARKS.match(text, start)) else start
        end = start + len(text[start:end].rstrip(" \n|*_`-"))
        text = f"{text[:start]}{_OPENS}{text[start:end]}{_CLOSES}{text[end:]}"
    html = _parser(dialect).render(text, env)
    return Markup(html) if _OPENS not in text or (env.get("marked") and env["ends"] == _OPENS + _CLOSES) else None


def wiki_block(text: str, page: Page, note: Callable[[str], str]) -> Markup:
    """A block of a wiki page. Stored text is already escaped there, so a link is the wiki's own or leads to the web."""

    def href(target: str) -> str | None:
        if _web_link(target):
            return target
        path = posixpath.normpath(posixpath.join(page.folder, unquote(target)))
        return url(f"/wiki/{page.audience}/{path.removesuffix('.md')}") if target.endswith(".md") else None

    callout, env = _CALLOUT.match(text), {"dialect": "wiki", "href": href, "note": note}
    body = re.sub(r"(?m)^> ?", "", text[callout.end() :]) if callout else text
    html = _parser("wiki").render(_without_markers(body), env)
    return Markup(f'<div class="callout {callout[1].lower()}" role="note">{html}</div>' if callout else html)


def with_ids(text: str) -> Markup:
    """Text in which each record's id is a link."""
    return _wrap_matches(text, r"\b(?=[a-f]*\d)[0-9a-f]{8}\b", '<a class="id" href="/claims/{0}">{0}</a>')


def with_terms(text: str, query: str) -> Markup:
    """An excerpt in which the words of a search, matched by their beginnings, are bold."""
    flat, spaced = flattened(text), r"[^\W\u3040-\u9fff]"
    language = evident_language(flat)
    words = [word for word in re.findall(f"{spaced}{{2,}}", query.lower())[:30] if not is_stop_word(word, language)]
    prefixes = "|".join({re.escape(word[: max(4, len(word) - 2)]) for word in words}) or "(?!)"
    # Chinese and Japanese are matched by pairs of characters, as search matches them.
    pairs = "|".join(re.findall(r"(?=([\u30a0-\u9fff]{2}))", query)[:60]) or "(?!)"
    wanted = rf"(?i)(?<!{spaced})(?:{prefixes}){spaced}*|(?:(?={pairs}).)+."
    first = match.start() if (match := re.search(wanted, flat)) else 0
    shown = "…" + re.sub(r"^\S{0,99} ", "", flat[first - 100 :]) if first > 200 else flat
    if len(shown) > _LONGEST_HEADLINE:
        shown = shown[:_LONGEST_HEADLINE] + "…"
    return _wrap_matches(shown, wanted, "<b>{0}</b>")


def _wrap_matches(text: str, pattern: str, html: str) -> Markup:
    pieces, last = list[str](), 0
    for match in re.finditer(pattern, text):
        pieces += [text[last : match.start()], Markup(html).format(match[0])]
        last = match.end()
    return Markup().join([*pieces, text[last:]])
