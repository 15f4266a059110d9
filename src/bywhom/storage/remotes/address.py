"""Reads what a user gives as a remote."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from bywhom.base.errors import InvalidInput
from bywhom.base.repository import git, hosted

BRANCH = "bywhom"

_GIT_URL = re.compile(r"(?:git\+)?((?:ssh|https?|git)://[^-/\s][^/\s]*/.+|file://.*/.+)", re.IGNORECASE)
_SCP = re.compile(r"(?:\w[\w.+-]*@)?\w[\w.-]+:(?![:\\]|//).+")
_BRANCH = re.compile(r"(?!.*(?:\.\.|//|/\.|\.lock(?:/|$)))\w[\w./-]*(?<![./])", re.ASCII)
_LOGIN = re.compile(r"(?<=://)[^/@\s]*:[^/\s]*@|(?<=http://)[^/\s]*@|(?<=https://)[^/\s]*@", re.IGNORECASE)
_FORMS = "give a git URL, a git remote's name, s3://BUCKET/PREFIX, or a folder"


@dataclass(frozen=True)
class Address:
    kind: str
    setting: str
    """The address as it is kept in the settings."""
    url: str
    """What is fetched from; for a folder, its path."""
    branch: str = ""
    push_url: str = ""
    repository: Path | None = None
    """For one of a repository's own remotes, that repository."""

    @property
    def shown(self) -> str:
        return without_login(self.url)

    @property
    def readers(self) -> str:
        if self.kind == "git":
            return f"Anyone who can clone {self.shown} (everyone, if it is public)"
        place = self.shown.partition("?")[0]
        return f"Anyone who can read the folder {place}" if self.kind == "folder" else f"Anyone who can read {place}"


def without_login(text: str) -> str:
    return _LOGIN.sub("", text)


def address_of(given: str, project: Path | None, base: Path | None = None) -> Address:
    """A git remote may end in `#BRANCH`. A folder's path starts at `base`, or else at the project."""
    text = given.strip()
    if not text or not text.isprintable():
        raise InvalidInput(f"that is no remote; {_FORMS}")
    # An HTTPS URL may name a user, but tokens are written in that place too.
    if re.search(r"://(?:[^/@]*:[^/]*|[^/@]{25,})@", text):
        raise InvalidInput("the URL holds a password or a token; leave it out, and let git or AWS supply the login")
    if text.lower().startswith("s3://"):
        return parse_s3_url(text)
    place, _, branch = text.rpartition("#") if "#" in text else (text, "", "")
    if match := _GIT_URL.fullmatch(place) or _SCP.fullmatch(place):
        url = match[match.lastindex or 0]
        return Address("git", text, url, _branch(branch), url)
    if "://" in text or "::" in text or text.startswith("-"):
        raise InvalidInput(f"{text} is no kind of remote that bywhom knows; {_FORMS}")
    if project and place in git(project, "remote").split():
        urls = [_rooted(git(project, "remote", "get-url", *how, "--", place), project) for how in ((), ("--push",))]
        # Pushing may go by another protocol, but not to another repository.
        same = hosted(urls[0]) and hosted(urls[0]) == hosted(urls[1])
        return Address("git", text, urls[0], _branch(branch), urls[1] if same else urls[0], project)
    if project and place.partition("/")[0] in git(project, "remote").split():
        raise InvalidInput(f"give the remote's name alone, as in {place.partition('/')[0]}; for a folder, ./{place}")
    start = base or project or Path()
    if _is_bare_repository(bare := Path(os.path.abspath(start / os.path.expanduser(place)))):  # noqa: PTH100, PTH111
        return address_of(f"git+{bare.as_uri()}{text.removeprefix(place)}", project)
    folder = Path(os.path.abspath(start / os.path.expanduser(text)))  # noqa: PTH100, PTH111
    if not re.search(r"[/\\]", text) and not folder.is_dir():
        raise InvalidInput(f"this repository has no git remote named {place}; for a new folder, write ./{place}")
    return Address("folder", text if text.startswith("~") else str(folder), str(folder))


def parse_s3_url(text: str) -> Address:
    if not re.fullmatch(r"s3://[a-z0-9][\w.-]{1,254}(?:/[^?#]*)?(?:\?[^#]*)?", text):
        raise InvalidInput(f"{text} names no bucket; write it like s3://BUCKET/PREFIX")
    if unknown := {name for name, _ in parse_qsl(urlsplit(text).query, True)} - {"endpoint", "region"}:
        raise InvalidInput(f"a place in S3 takes ?endpoint=URL and region=NAME, and not {min(unknown)}")
    return Address("s3", text, text)


def _branch(name: str) -> str:
    if name and not _BRANCH.fullmatch(name):
        raise InvalidInput(f"{name!r} cannot name a branch; use letters, digits, - and /")
    return name or BRANCH


def _rooted(url: str, project: Path) -> str:
    """A repository's remote may be a path from its root."""
    return url if ":" in url.partition("/")[0] else str(project / os.path.expanduser(url))  # noqa: PTH111


def _is_bare_repository(folder: Path) -> bool:
    return all(os.path.exists(folder / name) for name in ("HEAD", "objects", "refs"))  # noqa: PTH110
