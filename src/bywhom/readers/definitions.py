"""Finds the functions, classes and methods of source code with tree-sitter, which the `code` extra installs."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from bywhom.base.records import PASSAGE_SIZE

# Each grammar's package, and the function in it that gives the language.
_GRAMMARS = {
    suffix: (f"tree_sitter_{package}", function)
    for package, function, suffixes in (
        ("python", "language", ".py .pyi"),
        ("javascript", "language", ".js .jsx .mjs .cjs"),
        ("typescript", "language_typescript", ".ts"),
        ("typescript", "language_tsx", ".tsx"),
        ("go", "language", ".go"),
        ("rust", "language", ".rs"),
        ("java", "language", ".java"),
        ("ruby", "language", ".rb"),
        ("c", "language", ".c .h"),
    )
    for suffix in suffixes.split()
}
# The words by which the grammars' node types say that they define something.
_DEFINING = frozenset("function method constructor class interface struct enum trait impl module mod type".split())
_ENDINGS = ("_definition", "_declaration", "_item", "_spec")
_WRAPPERS = ("decorated_definition", "export_statement", "type_declaration", "lexical_declaration")


def can_parse(suffix: str) -> bool:
    return suffix in _GRAMMARS and find_spec(_GRAMMARS[suffix][0]) is not None


def definitions(text: str, suffix: str) -> list[tuple[int, str]]:
    """The line, from 0, at which each name begins to hold. What belongs to no definition has the empty name."""
    from tree_sitter import Parser

    return list(_within(Parser(_language(suffix)).parse(text.encode(errors="replace")).root_node, ""))


@cache
def _language(suffix: str) -> Any:
    from tree_sitter import Language

    package, function = _GRAMMARS[suffix]
    return Language(getattr(import_module(package), function)())


def _within(parent: Any, outer: str) -> Iterator[tuple[int, str]]:
    """A definition takes the comments above it. Only one that is too long for a passage is cut at those within it."""
    for node in parent.named_children:
        inner = node
        while inner.type in _WRAPPERS and inner.named_children:
            inner = inner.named_children[-1]
        if not (own := _name(inner)):
            continue
        name, first = f"{outer}.{own}" if outer else own, node
        while (above := first.prev_named_sibling) and _introduces(above, first):
            first = above
        yield first.start_point[0], name
        body = inner.child_by_field_name("body")
        if (
            body
            and node.end_byte - node.start_byte > PASSAGE_SIZE
            and not _is_a_function(inner)
            and name.count(".") < 8
        ):
            yield from _within(body, name)
        yield node.end_point[0] + 1, outer


def _introduces(above: Any, node: Any) -> bool:
    is_a_note = "comment" in above.type or above.type == "attribute_item"
    return is_a_note and bool(node.start_point[0] - above.end_point[0] <= 1)


def _is_a_function(node: Any) -> bool:
    return "function" in node.type or "method" in node.type


def _name(node: Any) -> str | None:
    value = node.child_by_field_name("value") if node.type == "variable_declarator" else None
    is_definition = node.type.endswith(_ENDINGS) or node.type in _DEFINING or node.type == "singleton_method"
    if not (value and _is_a_function(value)) and not (is_definition and _DEFINING.intersection(node.type.split("_"))):
        return None
    # In C a function's name is within its declarator, and in Rust an `impl` goes by its type.
    while inner := node.child_by_field_name("declarator"):
        node = inner
    named = node if node.type == "identifier" else node.child_by_field_name("name") or node.child_by_field_name("type")
    return str(named.text.decode(errors="replace")) if named else None
