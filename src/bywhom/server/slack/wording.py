"""Answers as Slack's messages. Stored text can make no mention and no link."""

import html
import re
import textwrap

from bywhom.base.records import Answer, Citation

# In characters, once escaped. Slack would split a message of over 4,000.
_LONGEST_ANSWER, _LONGEST_QUOTE, _LONGEST_LABEL, _LONGEST_LINK, _MOST_QUOTES = 1000, 450, 120, 250, 3


def escaped(text: str, longest: int = _LONGEST_ANSWER) -> str:
    """Escapes text onto one line. A joiner after each @ keeps it from becoming a mention, even if it is pasted."""
    safe = html.escape(text, quote=False).replace("@", "@\u2060")
    return textwrap.shorten(re.sub(r"(\S{80})(?![^&\s]{0,4};)", r"\1 ", safe), longest, placeholder=" …")


def answer(result: Answer) -> str:
    if not result.answered:
        return f"I have no answer. {escaped(result.reason or '')}"
    citations = [cited for cited in result.citations if cited.source]
    return "\n\n".join([escaped(result.text), *map(_quoted, citations[:_MOST_QUOTES])])


def _quoted(cited: Citation) -> str:
    assert cited.source
    label, link = escaped(cited.source.title, _LONGEST_LABEL), cited.source.fields.get("link") or cited.source.origin
    is_link = re.fullmatch(rf"https?://[^\s<>|@]{{1,{_LONGEST_LINK}}}", link)
    by = escaped(" · ".join(filter(None, (cited.speaker, (cited.date or "")[:10], cited.warning))), _LONGEST_LABEL)
    named = f"<{html.escape(link, quote=False)}|{label}>" if is_link else label
    return f"> {escaped(cited.quote, _LONGEST_QUOTE)}\n{' · '.join(filter(None, (named, by)))}"
