"""Keeps the rendered wiki on a git remote's branch, where the host shows it. Replicas in step render the same bytes."""

from collections.abc import Iterator

from bywhom.core.store.store import Store
from bywhom.storage.remotes import Put


def page_changes(store: Store, audience: str, theirs: dict[str, str]) -> Iterator[Put]:
    ours: dict[str, tuple[str, str | None]] = {}
    if any(entry.audience == audience for entry in store.state().index.of_kind("page")):
        from bywhom.core.wiki.building import published

        ours = published(store, audience)
    for path, (hash, text) in ours.items():
        if theirs.get(f"wiki/{path}") != hash:
            from bywhom.core.wiki.rendering.bundle import git_hash

            if text is None:
                text = (store.path / "wiki" / audience / path).read_bytes().decode(errors="replace")
            # It may have been edited this very moment.
            if git_hash(text) == hash:
                yield Put(f"wiki/{path}", text.encode(errors="replace"))
    gone = (name for name in theirs if name.removeprefix("wiki/") not in ours)
    yield from (Put(name, None) for name in gone if name.isprintable())
