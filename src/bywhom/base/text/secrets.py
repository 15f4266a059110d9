"""Finds keys, tokens and passwords in a text. Each pattern starts at a literal, so that a scan takes linear time."""

import re
from collections.abc import Iterator

MASK = "[masked]"

_HINT_WORDS = "pass pwd secret token key :// bearer authorization curl mysql docker identified cookie".split()
_SHORTEST_TOKEN = 15
_TOKENS = re.compile(
    r"""(?<![A-Za-z0-9])(?:
    sk-(?=[\w-]{0,60}\d)(?:(?:ant|proj|or|svcacct|admin)-[\w-]{16,}|[\w-]{0,24}[A-Za-z0-9]{20}[\w-]*)
    |[sr]k_(?:live|test)_\w{12,}|whsec_\w{20,}
    |gh[pousr]_\w{20,}|github_pat_\w{20,}|gl(?:pat|dt|rt)-[\w-]{16,}
    |xox[abeprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}
    |(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}
    |(?:hf|npm|gsk|r8|shpat|shpss|dop_v1|lin_api|sbp|ntn)_[A-Za-z0-9]{30,}
    |(?:xai|pplx|tvly)-[A-Za-z0-9]{30,}|pypi-[\w-]{50,}|dckr_pat_[\w-]{20,}|hvs\.[\w-]{24,}|AGE-SECRET-KEY-1\w{50,}
    |bywhom_[0-9a-f]{8}_[0-9a-f]{64}|SG\.[\w-]{16,99}\.[\w-]{16,}|eyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{8,}
    )""",
    re.VERBOSE | re.ASCII,
)
_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
# With no end line, as in output that was cut short, the key is taken to run as far as its base64 does.
_PRIVATE_KEY = re.compile(
    rf"-----BEGIN {_KEY_LABEL}(?:(?:(?!-----).){{16,20000}}-----END {_KEY_LABEL}|(?:(?:\s|\\n)++[\w+/=]{{16,}}+)+)",
    re.DOTALL,
)
_IN_CONTEXT = (
    re.compile(r"://[^\s/:@]{0,200}:([^\s/]{1,200})@[\w\[]"),
    re.compile(r"://([A-Za-z0-9]{32,200})@\w"),
    re.compile(r"(?:hooks\.slack\.com/(?:services|workflows)|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})"),
    re.compile(r"[?&](?:sig|[Ss]ignature|X-Amz-Signature|key)=([\w%+/=-]{16,})"),
    re.compile(
        r"(?:[Bb]earer|[Aa]uthorization[\"']?: ?[\"']?(?:Basic|[Tt]oken)) ((?=[^\s\d]{0,60}[\d=])[\w.~+/=-]{12,})"
    ),
    re.compile(r"(?:docker login|sshpass)(?: [^\n]{0,200}?)? -p ?[\"']?([^\s\"']+)"),
    re.compile(r"(?:PASSWORD|IDENTIFIED BY|with password|identified by) '([^'\n]+)'"),
    re.compile(r"(?:\blogin \S+\s+password|\brequirepass|\bENV \w{0,60}(?:PASSWORD|SECRET|TOKEN|_KEY)) +([^\s=]\S*)"),
    re.compile(r"Cookie: [^\n=]{1,99}=([^\n\"']{16,})"),
    # A name and its value as two items: in Kubernetes' YAML, in XML, in a call, or in a table's row.
    re.compile(
        r"(?i:password|secret|token|api_?key)(?:[\"']?\s+value(?:: |=)[\"']?|[\"'], ?[\"']| \| `?)"
        r"((?=[^\s\"'`]{0,99}\d)(?=[^\s\"'`]{0,99}[A-Za-z])[^\s\"'`]{8,})"
    ),
    re.compile(r"curl [^\n]{0,200}?(?:-u|--user) [\"']?[^\s:]{1,99}:([^\s\"']+)"),
    re.compile(r"mysql(?:dump)? [^\n]{0,200}?(?<= )-p[\"']?([^\s\"']+)"),
)
_NAMED_VALUE = re.compile(
    r"""(?P<name>pass(?:word|wd|phrase)|[_.]pass|[_;]pwd|secret|token|(?:api|access|secret|private|account|auth|signing
        |encryption|master|license)[ _-]?key(?:_base)?)
    [\\"'`*\]]{0,3}(?P<sign>[ \t]{0,8}(?::=|=>|=(?!=)|:(?:[ ]str[ ]=)?)\**[ \t]{0,8}|[ ](?:is|was)[ ]|[ >])
    (?:\\?(?P<quote>["'`])(?P<quoted>[^\n]{1,500}?)\\?(?P=quote)|(?P<bare>[^\s"'`][^\s"`]{0,2000}))""",
    re.VERBOSE | re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"\$[{(]|\$[A-Za-z_]+$|\$[A-Z_0-9]+$|\{.*\}$|\{\{|<[A-Za-z_ -]+>?$|%(?:\w+%|s|\(\w+\)s)$|\[masked|[*x.•…_-]+$"
    r"|(?:your|my)[-_ ]"
    r"|(?:none|null|nil|true|false|yes|no|str|string|bytes|int|required|optional|redacted|undefined|any|text|todo|tbd"
    r"|n/a|unchanged|same|unknown|empty|hidden|expired|missing)$",
    re.IGNORECASE,
)
_CODE = re.compile(
    r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]\w*)+$|[A-Za-z_]*(?:password|token|secret|key)$|[\[{(|>]", re.I
)


def find_secrets(text: str) -> list[tuple[int, int]]:
    """The spans of the secrets in a text, in order and not overlapping."""
    # Most text has no long word, and none of the hint words. Looking for those is many times quicker.
    lowered = text.lower()
    if not any(word in lowered for word in _HINT_WORDS) and max(map(len, text.split()), default=0) < _SHORTEST_TOKEN:
        return []
    spans = [match.span() for pattern in (_TOKENS, _PRIVATE_KEY) for match in pattern.finditer(text)]
    spans += [m.span(1) for pattern in _IN_CONTEXT for m in pattern.finditer(text) if not _PLACEHOLDER.match(m[1])]
    merged: list[tuple[int, int]] = []
    for start, end in sorted([*spans, *_named_values(text)]):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def mask(text: str, spans: list[tuple[int, int]] | None = None) -> str:
    spans = find_secrets(text) if spans is None else spans
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return MASK.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _named_values(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    while match := _NAMED_VALUE.search(text, position):
        value = match["quoted"] or _trimmed(match["bare"], match["sign"])
        start = match.start("quoted" if match["quoted"] else "bare")
        secret = bool(value) and not _PLACEHOLDER.match(value) and _is_secret(match, value, start + len(value))
        if secret:
            yield start, start + len(value)
        # What was taken for a value may be the name of the next one, as in "the token password=...".
        position = start + len(value) if secret else start


def _trimmed(value: str, sign: str) -> str:
    """Cuts off the next parameter of a URL or connection string, a closing tag, or a sentence's punctuation."""
    value = re.split(r"[&;](?=\w+=)|</|\\n", value)[0]
    return value.rstrip(",;)'" if sign == "=" else ",;.)'")


def _is_secret(match: re.Match[str], value: str, end: int) -> bool:
    """The more that the words around it look like prose or code, the more the value must look like a secret."""
    text, sign, password = match.string, match["sign"].strip(" \t*"), bool(re.search("pass|pwd", match["name"], re.I))
    before, after = text[max(0, match.start() - 40) : match.start()], text[end : end + 40]
    mixed = bool(re.search(r"\d", value) and re.search("[A-Za-z]", value)) and " " not in value
    if sign == "":
        flag = bool(re.search(r"(?<!\S)--[\w-]*$", before)) and not value.startswith("-")
        return flag and (mixed or bool(match["quoted"]))
    if sign == ">":
        return before.endswith("<") and after.startswith("</")
    if sign.lower() in ("is", "was"):
        return len(value) >= (6 if password else 16) and (mixed or (password and bool(match["quoted"])))
    if match["quoted"]:
        return password or (" " not in value and len(value) >= (8 if mixed else 16)) or match["name"].isupper()
    if _CODE.match(value) and not (mixed and sign == "=" and match["name"].isupper()):
        return False
    if match["sign"] == "=" and (password or match["name"].isupper()):
        return True
    alone = bool(re.match(r"[ \t]*(?:[\n;#]|$)", after))
    return (password and alone) or (mixed and len(value) >= (6 if password else 8))
