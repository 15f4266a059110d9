"""Each setting, with its default and the values that it may have."""

import re

from bywhom.base.errors import InvalidInput
from bywhom.base.records import PERSONAL, PRIVATE, Limits

REMOTE = "remote."
AGENT, AGENT_HOSTS = "agent:", ("claude", "codex", "gemini", "opencode")
"""How `llm.model` starts if a coding host is to be the language model, and the hosts that can be."""
EMBEDDING_SERVERS = ("openai:", "openrouter:", "ollama:", "compatible:")
"""How `models.embed` starts if it names a server."""
DEFAULTS = {
    "actor": "",
    **{f"limits.{name}": str(value) for name, value in vars(Limits()).items()},
    "language": "english",
    "models.enabled": "on",
    "models.embed": "sentence-transformers/all-MiniLM-L6-v2",
    "models.rerank": "cross-encoder/ms-marco-MiniLM-L6-v2",
    "models.entail": "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "models.read": "deepset/tinyroberta-squad2",
    "models.confirm": "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
    "embed.url": "",
    "embed.key_variable": "",
    "embed.audiences": "team",
    "embed.timeout_seconds": "60",
    "embed.query_prefix": "",
    "embed.passage_prefix": "",
    "sync.timeout_seconds": "60",
    "pull.full_hours": "24",
    "llm.model": "",
    "llm.url": "",
    "llm.key_variable": "",
    "llm.audiences": "team",
    "llm.timeout_seconds": "120",
    "llm.monthly_usd": "10",
    "llm.price": "",
    "llm.decides": "off",
    "server.names": "",
    "server.requests_per_minute": "1200",
    "server.request_mb": "8",
    "server.filing": "on",
    "server.garden_hours": "24",
    "server.pull_minutes": "15",
    "oidc.issuer": "",
    "oidc.client_id": "",
    "oidc.server_url": "",
    "oidc.groups": "",
    "oidc.admin_groups": "",
    "oidc.groups_claim": "groups",
    "oidc.scopes": "openid profile offline_access",
    "oidc.mcp_scopes": "openid profile",
    "oidc.mcp_audience": "",
    "oidc.recheck_minutes": "10",
    "slack.reaction": "bookmark",
    "slack.url": "https://slack.com/api/",
    "review": "transcripts",
    "hooks.capture": "on",
    "hooks.nudge": "on",
}
MULTILINGUAL = "multilingual"
MULTILINGUAL_DEFAULTS = {
    "models.embed": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "models.rerank": "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "models.entail": "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli",
    "models.read": "off",
    "models.confirm": "off",
}
"""The defaults that differ when `language` is multilingual."""
_SWITCH = dict.fromkeys(("on", "true", "yes", "1"), "on") | dict.fromkeys(("off", "false", "no", "0"), "off")
# Only these committed settings apply without approval. Any other could leak data, or choose what judges it.
HARMLESS = ("limits.", "sync.timeout_seconds", "hooks.nudge")
_PROVIDERS = ("openai", "anthropic", "gemini", "openrouter", "ollama", "compatible")
_PATTERNS = {
    "language": (f"english|{MULTILINGUAL}", f"english or {MULTILINGUAL}"),
    "llm.model": (
        rf"|(?:{'|'.join(_PROVIDERS)}):\S+|{AGENT}(?:{'|'.join(AGENT_HOSTS)})(?::\w[\w./:@\[\]-]*)?",
        f"PROVIDER:NAME, with one of {', '.join(_PROVIDERS)}; or {AGENT}HOST, with one of {', '.join(AGENT_HOSTS)}",
    ),
    **dict.fromkeys(("llm.url", "embed.url"), (r"|https?://[^@\s]+", "an http or https URL, with no login in it")),
    "models.embed": (
        rf"(?:{'|'.join(EMBEDDING_SERVERS)})\S+|(?![a-z]{{2,}}:).*",
        f"a model's name or folder, or for a server one of {', '.join(f'{one}NAME' for one in EMBEDDING_SERVERS)}",
    ),
    "server.garden_hours": (r"\d{1,5}(?:\.\d+)?", "a number of hours, or 0 for never"),
    "server.pull_minutes": (r"\d{1,5}(?:\.\d+)?", "a number of minutes, or 0 for never"),
    "oidc.issuer": (r"|https?://[^@\s?#]+", "the provider's issuer URL"),
    "oidc.server_url": (r"|https?://[A-Za-z0-9.:\[\]-]+/?", "this server's public URL, with no path"),
    "oidc.mcp_scopes": (r"[ !#-\[\]-~]*", "scopes, with spaces between them"),
    "slack.url": (r"https?://[^@\s]+", "an http or https URL"),
    "llm.monthly_usd": (r"none|\d+(?:\.\d+)?", "US dollars a month, or none"),
    "llm.price": (r"|\d+(?:\.\d+)?, ?\d+(?:\.\d+)?", "the dollars for a million tokens in and out, like 0.5,2"),
}
_COUNTS = (
    "limits.",
    "pull.full_hours",
    "sync.timeout_seconds",
    "llm.timeout_seconds",
    "embed.timeout_seconds",
    "server.requests_per_minute",
    "server.request_mb",
    "oidc.recheck_minutes",
)
_REVIEWS = ("transcripts", "agents", "all", "none")
REMOTE_KEY = re.compile(rf"remote\.(?!(?:{PRIVATE}(?:-.*)?|{PERSONAL})$)[a-z0-9][a-z0-9_-]*")


def variable_of(key: str) -> str:
    return "BYWHOM_" + re.sub("[.-]", "_", key.removesuffix(".enabled").upper())


def checked_key(key: str) -> str:
    if key in (REMOTE + PRIVATE, REMOTE + PERSONAL) or key.startswith(f"{REMOTE}{PRIVATE}-"):
        raise InvalidInput(f"what is {key.removeprefix(REMOTE)} never leaves this machine, so it can have no remote")
    if key not in DEFAULTS and not REMOTE_KEY.fullmatch(key):
        names = ", ".join(DEFAULTS)
        raise InvalidInput(f"there is no setting named {key!r}; the settings are {names}, remote.AUDIENCE")
    return key


def checked_value(key: str, value: str, origin: str = "") -> str:
    if key in _PATTERNS and not re.fullmatch(_PATTERNS[key][0], value):
        raise InvalidInput(f"{key} must be {_PATTERNS[key][1]}, not {value!r}{origin}")
    if key == "review" and value not in _REVIEWS:
        raise InvalidInput(f"review must be one of {', '.join(_REVIEWS)}, not {value!r}{origin}")
    if key in ("models.enabled", "llm.decides", "server.filing", "hooks.capture", "hooks.nudge"):
        if value.lower() not in _SWITCH:
            raise InvalidInput(f"{key} must be on or off, not {value!r}{origin}")
        return _SWITCH[value.lower()]
    if key.startswith(_COUNTS) and not (value.isdecimal() and int(value)):
        raise InvalidInput(f"{key} must be a whole number above zero, not {value!r}{origin}")
    return value
