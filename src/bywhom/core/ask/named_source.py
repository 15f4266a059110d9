"""A question that asks what one file or one coding agent says is answered from that alone."""

import re
from dataclasses import replace

from bywhom.base.hosts import HOSTS
from bywhom.base.records import Filter
from bywhom.core.ask.question import Question, parse
from bywhom.storage.index import Index

_NAME = r"(?:the |our )?(?P<name>[\w./-]*\w)(?: (?i:code|cli))?"
_ACCORDING = re.compile(rf"\b(?i:according to|per) {_NAME},?")
_SAYS = re.compile(
    rf"\b(?i:does|did|has) {_NAME} (?:sa(?:y|id)|tell|told|mention|suggest|recommend|f[io]u?nd|conclude)"
)


def narrowed(question: Question, seen: Filter, index: Index) -> tuple[Question, Filter]:
    match = _ACCORDING.search(question.text) or _SAYS.search(question.text)
    if not match or seen.origin:
        return question, seen
    name = match["name"]
    agents = [
        f"{host.name}{ending}:" for host in HOSTS if host.name == name.lower() for ending in ("", "-code", "-cli")
    ]
    files = [f"{start}{one}" for one in ([name] if "." in name else [f"{name.upper()}."]) for start in ":/"]
    for origin in agents or files:
        if index.count_sources(replace(seen, origin=origin, speakers=None)):
            rest = question.text.replace(match[0], "") if match.re is _ACCORDING else question.text
            return parse(rest.strip(" ,?") or question.text, question.earlier), replace(seen, origin=origin)
    return question, seen
