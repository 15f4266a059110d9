"""What a store holds, as its reader is told it."""

import msgspec


def account_of(memory):
    sources, entities = memory.sources(), memory.entities.list()
    pages = [page for folder in memory.wiki.tree() for page in folder.pages]
    admin = memory.admin
    return msgspec.to_builtins(
        {
            "digest": memory.status().digest,
            "operations": memory.status().operations,
            "sources": [memory.show(source.id) for source in sources],
            "originals": [memory.original(source.id).content for source in sources],
            "claims": memory.claims(status="all"),
            "conflicts": [[claim.id for claim in conflict.claims] for conflict in memory.conflicts()],
            "entities": entities,
            "history": [(step.action, step.author, step.date) for step in memory.history("Sessions").steps],
            "tasks": memory.tasks.list(state="all"),
            "waiting": [claim.id for claim in memory.review.list()],
            "folders": memory.wiki.tree(),
            "pages": [[note.claim.id for note in memory.wiki.show(page.id).notes] for page in pages],
            "access": [admin.people(), admin.agents(), admin.groups(), admin.audiences(), admin.channels()],
            "tokens": admin.tokens(),
            "audit": admin.audit(),
        }
    )
