"""OpenCode: its database, in the tables of 1.x or 2.x, or what `opencode export` prints."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from bywhom.base.errors import InvalidInput
from bywhom.base.records import Conversation, Message
from bywhom.readers.transcripts.common import Record, at, loads, objects
from bywhom.readers.transcripts.turns import assistant_message, conversation, tool_message, user_message


def read_whole(value: Record) -> Conversation | None:
    turns = objects(value.get("messages"))
    if not at(value, "info", "id") or not any("parts" in turn for turn in turns):
        return None
    info = value["info"]
    kept: list[Message | None] = []
    for turn in turns:
        kept += _turn(at(turn, "info", "id"), turn.get("info"), objects(turn.get("parts")), info.get("parentID"))
    return conversation(f"opencode:{info['id']}", lambda: iter(kept), info.get("title"), info.get("directory"))


def is_database(path: Path) -> bool:
    try:
        tables = _tables(path)
    except InvalidInput:
        return False
    return {"session", "message", "part"} <= tables or "session_message" in tables


def read_database(path: Path) -> Iterator[Conversation]:
    """Only the session tables are queried: credentials are kept in the same file. Subagents' sessions are left out."""
    tables, done = _tables(path), set()
    for table, turns in (("session_v2", _messages_v2), ("session", _messages_v1)):
        for session in list(_rows(path, f"SELECT * FROM {table}")) if table in tables else ():
            if not session.get("parent_id") and session["id"] not in done:
                done.add(session["id"])
                produce = partial(turns, path, session["id"])
                yield conversation(f"opencode:{session['id']}", produce, session.get("title"), session.get("directory"))


def _messages_v1(path: Path, session: str) -> Iterator[Message | None]:
    for row in _rows(path, "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id", session):
        part_rows = _rows(path, "SELECT data FROM part WHERE message_id = ? ORDER BY id", row["id"])
        parts = objects([loads(part["data"]) for part in part_rows])
        yield from _turn(row["id"], loads(row["data"]), parts)


def _messages_v2(path: Path, session: str) -> Iterator[Message | None]:
    for row in _rows(path, "SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq", session):
        data = loads(row["data"])
        if row["type"] == "user":
            yield user_message(row["id"], at(data, "text"), at(data, "time", "created"))
        elif row["type"] == "assistant":
            yield from _turn(row["id"], {"role": "assistant", "time": at(data, "time")}, objects(at(data, "content")))


def _turn(id: object, info: Any, parts: list[Record], parent: object = None) -> Iterator[Message | None]:
    time, shown = at(info, "time", "created"), [p for p in parts if not p.get("synthetic") and not p.get("ignored")]
    if at(info, "role") == "user" and not parent:
        yield user_message(id, shown, time)
    elif at(info, "role") == "assistant" and at(info, "summary") is not True:
        yield assistant_message(id, shown, time)
        for n, part in enumerate((part for part in parts if part.get("type") == "tool"), start=1):
            yield tool_message(f"{id}/{n}", at(part, "state", "output") or at(part, "state", "content"), time)


def _tables(path: Path) -> set[str]:
    return {row["name"] for row in _rows(path, "SELECT name FROM sqlite_master WHERE type = 'table'")}


def _rows(path: Path, query: str, *values: str) -> Iterator[Record]:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            database.row_factory = sqlite3.Row
            yield from map(dict, database.execute(query, values))
    except sqlite3.Error as error:
        raise InvalidInput(f"OpenCode's database cannot be read: {error}") from error
