"""How adding and searching grow from 10,000 to 100,000 passages: `scale.py DATA [PART...]`."""

import os
import random
import statistics
import sys
import tempfile
from pathlib import Path

import workload

import bywhom
from bywhom.base.records import Filter
from bywhom.core.search.passages import Searcher
from bywhom.core.search.query import parse_query

MESSAGES_IN_A_CONVERSATION, SECTIONS_IN_A_FILE, QUERIES = 100, 20, 40


def sayings(data):
    """Endless different messages, each the first half of one real message and the second half of another."""
    said = [message for chat in workload.all_conversations(data) for message in chat["messages"]]
    dice, seen = random.Random(0), set()
    while True:
        one, other = dice.sample(said, 2)
        first, second = one["text"].split(), other["text"].split()
        if (text := " ".join(first[: len(first) // 2] + second[len(second) // 2 :])) not in seen:
            seen.add(text)
            yield {"speaker": one["speaker"], "text": text}


def add_conversations(memory, supply, count, folder):
    chats = [
        [next(supply) for _ in range(MESSAGES_IN_A_CONVERSATION)] for _ in range(count // MESSAGES_IN_A_CONVERSATION)
    ]
    return workload.seconds(lambda: [memory.add_conversation(chat) for chat in chats])


def add_files(memory, supply, count, folder):
    folder.mkdir()
    for n in range(count // SECTIONS_IN_A_FILE):
        sections = (f"## Part {part}\n\n{next(supply)['text']}\n\n" for part in range(SECTIONS_IN_A_FILE))
        (folder / f"{n}.md").write_text("".join(sections), encoding="utf-8")
    return workload.seconds(lambda: memory.add(folder))


def search_times(memory, questions):
    """The median milliseconds of a search's two stages, which only the searcher itself can tell apart."""
    store, times = memory._session.project, []
    searcher = Searcher(store.index, store.semantic, store.models, store.progress)
    memory.search(questions[0])
    for question in questions:
        query, found = parse_query(question, store.index.speakers(None)), []
        finding = workload.seconds(lambda q=query, f=found: f.extend(searcher.candidates(q, Filter(), 30)))
        times.append((finding, workload.seconds(lambda q=query, f=found: searcher.rerank(q, f))))
    return [1000 * statistics.median(stage) for stage in zip(*times, strict=True)]


def fill(name, add, data, count):
    with tempfile.TemporaryDirectory() as scratch, bywhom.open(f"{scratch}/store", create=True) as memory:
        embedded = memory._session.models.embedder()
        took = add(memory, sayings(data), count, Path(scratch, "files"))
        line = f"{name}: {memory.status().passages:,} passages added in {took:.1f} s"
        if embedded:
            finding, reranking = search_times(memory, workload.questions(data)[:QUERIES])
            line += f"; candidates {finding:.0f} ms, reranking {reranking:.0f} ms"
        print(line, flush=True)
    return took


def grow(name, add, models, data, small):
    """A small store is made before and after the large one, so that a change in the machine's load evens out."""
    os.environ["BYWHOM_MODELS"] = models
    before, large, after = (fill(name, add, data, count) for count in (small, 10 * small, small))
    print(f"{name}: ten times the passages cost {2 * large / (before + after):.1f} times as much", flush=True)


# Embedding costs the same for every passage, and would hide any part that does not. So it is also left out.
PARTS = {
    "files": (add_files, "off"),
    "conversations": (add_conversations, "off"),
    "embedded": (add_conversations, "on"),
}

if __name__ == "__main__":
    for part in sys.argv[2:] or PARTS:
        grow(part, *PARTS[part], sys.argv[1], 10_000)
