"""The texts that both sides are given, and how a piece of work is timed. It needs only the standard library."""

import json
import time
from pathlib import Path

MESSAGES = 1200
RERANKED, ENTAILED = 300, 60


def lines(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def all_conversations(data):
    return [chat for case in lines(Path(data, "search/locomo.jsonl")) for chat in case["conversations"]]


def conversations(data):
    """The first whole conversations that make up MESSAGES."""
    taken = []
    for chat in all_conversations(data):
        if sum(len(one["messages"]) for one in taken) < MESSAGES:
            taken.append(chat)
    return taken


def questions(data):
    return [item["question"] for item in lines(Path(data, "search/locomo.jsonl"))[0]["questions"]]


def searches(data):
    """Questions, each with the thirty messages that one search would rerank."""
    said = [message["text"] for chat in conversations(data) for message in chat["messages"]]
    return [(question, said[30 * n : 30 * n + 30]) for n, question in enumerate(questions(data)[: RERANKED // 30])]


def claims(data):
    return [(case["evidence"], case["statement"]) for case in lines(Path(data, "check/fool-me-twice.jsonl"))[:ENTAILED]]


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began
