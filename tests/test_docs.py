"""The manual names everything that is public, and its links lead somewhere."""

import re

import pytest
from support.helpers import ROOT

import bywhom
from bywhom.base.settings import DEFAULTS
from bywhom.cli import cli

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.rglob("*.md"))]


def reference(name):
    return (DOCS / "reference" / name).read_text(encoding="utf-8")


def commands(group, prefix=""):
    for name in group.list_commands(None) if hasattr(group, "commands") else ():
        command = group.get_command(None, name)
        yield prefix + name, command
        yield from commands(command, f"{prefix}{name} ")


def prose(page):
    """The page without its code blocks, where a comment would look like a heading."""
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """The anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each relative link."""
    found = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page))
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in found]


@pytest.mark.parametrize(("name", "command"), list(commands(cli)))
def test_every_command_and_option_is_documented(name, command):
    text = reference("commands.md")
    assert f"`bywhom {name}" in text
    options = (option for parameter in command.params for option in parameter.opts if option.startswith("--"))
    assert [option for option in options if option not in text] == []


def test_every_public_name_is_documented():
    text = reference("library.md")
    names = [*bywhom.__all__, *(name for name in dir(bywhom.Memory) if not name.startswith("_"))]
    assert [name for name in names if not re.search(rf"[`.]{re.escape(name)}\b", text)] == []


def test_every_setting_is_documented():
    text = reference("settings.md")
    assert [key for key in DEFAULTS if f"`{key}`" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = [
        f"{target}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {target for target, _ in links(ROOT / "README.md")}
    assert [page for page in DOCS.rglob("*.md") if page.resolve() not in listed] == []
