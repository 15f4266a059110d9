"""What is not filed, though it is text: templates, unfilled forms, licences, build files and tests' data."""

import re
from pathlib import PurePosixPath

from bywhom.base.records import Source
from bywhom.base.text.markup import COMMENT, plain
from bywhom.base.text.scripts import is_unspaced
from bywhom.nlp.wording import count_words

_CONVENTIONAL = re.compile(
    r"(?:[a-z\d]+[-_])?(?:un)?licen[cs]e(?:[-_.](?:mit|apache|bsd|l?gpl|cc)[\w.-]*)?|copying(?:\.\w+)?|copyright|notice"
    r"|patents|codeowners|cmakelists|pkg-info|(?:gnu)?makefile|(?:docker|container|jenkins|vagrant|gem|rake|just)file"
)
_ONLY_A_TEMPLATE = re.compile(r"(?:[A-Z\d]+[-_])*(?i:(?:adr[-_]|rfc[-_]|pull_request_|issue_)?template)(?:\.\w+)?")
_TEST_DATA = re.compile(r"(?:^|[/:])(?:tests?/(?:.*/)?(?:data|fixtures)|testdata|__fixtures__|__snapshots__)/")
# What a program ships to try it on is no knowledge of its team's.
_SAMPLE_DATA = re.compile(r":(?:[^/].*/)?src/.*/(?:demos?|examples|samples)/")
# A text with no title in such a folder is a program's own: a prompt, or a part of its help.
_WITHIN_A_PROGRAM = re.compile(r":(?:[^/].*/)?(?:src|commands)/|[/:]prompts/[^/]*$")
_CODE = re.compile(
    r"(?ms)^[ \t]*(```|~~~).*?^[ \t]*\1|``.{1,500}?``|(?:\{[\w:-]{1,40}\})?`[^`]{1,500}`"
    r"|^(?: {4}|\t)(?![ \t]*[-*+<{\d])[^\n]*"
)
_VARIABLE = r"\{\{[^{}\n]{1,200}\}\}|\$\{\w[^{}\n]{0,60}\}|<%=?[^%\n]{1,200}%>"
_STATEMENT = re.compile(r"\{%-? *(?:extends|block|macro|for|if|set|from|import)\b")
# Words in brackets that are no link, no box to tick and no note's mark, or a line to write on.
_BLANK = re.compile(
    rf"{_VARIABLE}|(?<![\w\]!])\[ ?[^\W\d][^\[\]\n]{{2,120}}\](?![(\[:])|(?<![\w$])\{{[^\W\d][\w ,'|/-]{{2,120}}\}}"
    r"|<[^\W\d][\w']*(?: [\w',]+){1,12}>|_{4,}"
)
_PLAIN_WORD = re.compile(r"[(\"“'*_]*[^\W\d_]+(?:['’-][^\W\d_]+)*[)\"”'*_.,;:!?]*")
# A form has a blank for every so many words, or more.
_WORDS_FOR_A_BLANK, _FEWEST_BLANKS = 12, 3


def is_fit_to_file(source: Source, text: str, is_a_chat: bool) -> bool:
    path = PurePosixPath(re.split("[:#]", source.origin)[-1].lower())
    is_a_file = "://" not in source.origin and bool(re.search("[/:]", source.origin))
    is_plain_file = is_a_file and path.suffix in ("", ".txt")
    if is_a_file and (_is_conventional(path) or _TEST_DATA.search(source.origin) or _SAMPLE_DATA.search(source.origin)):
        return False
    if is_a_file and _WITHIN_A_PROGRAM.search(source.origin) and source.title.lower() in (path.stem, path.name):
        return False
    if is_a_chat or path.suffix == ".log":
        return is_a_chat
    return not is_a_template(source, text) and (not is_plain_file or _reads_as_prose(text))


def is_named_a_template(source: Source) -> bool:
    """By its file or its folder. Its title tells nothing, since records are left with their template's."""
    return any("template" in name for name in re.split("[/:]", source.origin.lower())[-2:])


def is_a_template(source: Source, text: str) -> bool:
    """A guide to templates shows its placeholders as code, and a name alone is enough only if it says nothing else."""
    prose = _CODE.sub(" ", text)
    is_a_page = "://" not in source.origin and source.origin.lower().endswith((".html", ".htm"))
    if is_a_page and _STATEMENT.search(prose):
        return True
    blanks, words = _blanks(prose)
    if is_named_a_template(source):
        only_that = any(map(_ONLY_A_TEMPLATE.fullmatch, re.split("[/:]", source.origin)[-2:]))
        if only_that or is_a_page or 3 * blanks * _WORDS_FOR_A_BLANK > words:
            return True
    return blanks >= _FEWEST_BLANKS and blanks * _WORDS_FOR_A_BLANK > words


def is_unfilled(passage: str) -> bool:
    """Whether a passage of a document that is no template is itself a form, or shows a variable in place of words."""
    prose = _CODE.sub(" ", passage)
    blanks, words = _blanks(prose)
    return (
        bool(blanks) and (blanks * _WORDS_FOR_A_BLANK > words > 0) and (blanks > 1 or words < _WORDS_FOR_A_BLANK // 2)
    )


def without_placeholders(title: str) -> str:
    """A title that is nothing but a blank leaves nothing."""
    title = re.sub(rf"{_VARIABLE}|\{{%.*?%\}}", "", title).strip(" -–—:|·")
    return "" if re.fullmatch(r"\[[^\[\]]*\]|\{[^{}]*\}|<[^<>]*>|\W*", title) else " ".join(title.split())


def _is_conventional(path: PurePosixPath) -> bool:
    return bool(_CONVENTIONAL.fullmatch(re.sub(r"\.(?:md|rst|txt)$", "", path.name))) and (
        path.suffix in ("", ".txt") or not re.match(r"[a-z\d]+[-_]licen", path.name)
    )


def _blanks(prose: str) -> tuple[int, int]:
    """How many blanks there are, and how many other words. Brackets that a link's definition explains are none."""
    defined = {label.casefold() for label in re.findall(r"(?m)^ {0,3}(\[[^\[\]\n]+\]):", prose)}
    shown = " ".join(map(plain, re.sub(rf"{COMMENT}|(?m:^(?:#+ .*|[-_= ]+)$)", "", prose).split("\n\n")))
    found = [blank for blank in _BLANK.findall(shown) if blank.casefold() not in defined]
    return len(found), count_words(_BLANK.sub("", shown))


def _reads_as_prose(text: str) -> bool:
    """Whether a third of it is lines of words, as a list of packages, a script or a log is not."""
    lines = [line for line in text[:20_000].split("\n") if line.strip() and not line.lstrip().startswith("#")]
    worded = (line for line in lines if not line.isascii() or _is_worded(line.split()))
    return not text.startswith("#!") and 3 * sum(map(len, worded)) >= sum(map(len, lines))


def _is_worded(tokens: list[str]) -> bool:
    words = sum(
        count_words(token) if is_unspaced(token[-1]) else bool(_PLAIN_WORD.fullmatch(token)) for token in tokens
    )
    return words >= 3 and 2 * words > len(tokens)
