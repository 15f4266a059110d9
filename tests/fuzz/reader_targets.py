"""Targets for the readers of subtitles, calendars, JSON and archives, and for telling a file's format."""

import json
import traceback
from functools import partial
from pathlib import Path

import msgspec
from readers.test_exports import ACCOUNT, WRAPPINGS, chat, slack, talk
from readers.test_transcripts import TRANSCRIPTS
from support.samples import zipped

import bywhom
from bywhom.base.records import Conversation, Document, Limits
from bywhom.base.text.dates import parse_date
from bywhom.readers import formats
from bywhom.readers.file import File, InflationBudget

_LIMITS = Limits(file_mb=5, inflated_mb=5)
_SUBTITLES = [
    "WEBVTT\n\n00:01.000 --> 00:03.000\n<v Ana>We ship &amp; rest.\n\n00:03.000 --> 00:05.000\n[Bo] On Friday.\n",
    "1\n00:00:01,000 --> 00:00:02,000\nAna: Hello\n\n2\n00:00:02,000 --> 00:00:03,000\n{\\an8}<i>again</i>\n",
    "WEBVTT\r\n\r\n01:00:01.000 --> 01:00:03.000\r\n>> Hello\r\n".encode("utf-16"),
]
_CALENDARS = [
    f"BEGIN:VCALENDAR\nX-WR-CALNAME:Team\nBEGIN:{kind}\nSUMMARY:Review\n{lines}\nEND:{kind}\nEND:VCALENDAR\n"
    for kind, lines in (
        ("VEVENT", "DTSTART;TZID=Europe/Oslo:20260302T100000\nRRULE:FREQ=WEEKLY\nATTENDEE;CN=Ana:mailto:a@b.c"),
        ("VEVENT", "DTSTART;VALUE=DATE:20260302\nDTEND:20260303T000000Z\nDESCRIPTION:One\\nTwo"),
        ("VTODO", "DUE:20260302T100000Z\nSTATUS:COMPLETED"),
    )
]
_JSON = ['{"a": [{"b": 1.50}, {"c": [null, "\\u00e9"]}], "d": {}}', '{"a": 1}\n{"a": 2}\n', '{"a": 1, // note\n}']


def read(name, content):
    """Outside the child process, which would hide our own faults. A library's error is one that it words."""
    file = File(content, name, _LIMITS, InflationBudget(_LIMITS.inflated_mb))
    try:
        items = list(formats.read(file))
    except bywhom.InvalidInput:
        return False
    except Exception as error:
        raised_in = Path(traceback.extract_tb(error.__traceback__)[-1].filename)
        if formats.format_of(file) in formats.PLAIN or raised_in.is_relative_to(Path(bywhom.__file__).parent):
            raise
        return False
    require_storable(items)
    return True


def require_storable(items):
    for item in items:
        if isinstance(item, Conversation):
            msgspec.json.encode([item.title, item.origin, item.date, *item.messages])
            assert all(one.text and isinstance(one.id, str) for one in item.messages)
            assert all(parse_date(one.date) for one in item.messages if one.date)
        elif isinstance(item, Document):
            msgspec.json.encode(item)
            edges = [0, *(edge for section in item.sections for edge in (section.start, section.end)), len(item.text)]
            assert edges == sorted(edges)


def members(content):
    """Bytes that are changed at random fail an archive's checksums. So this packs a JSON object of its members."""
    try:
        packed = zipped({name: json.dumps(one) for name, one in msgspec.json.decode(content, type=dict).items()})
    except (ValueError, IndexError, RecursionError, msgspec.DecodeError):
        return False
    return read("a.zip", packed)


def _exports():
    yield json.dumps([talk(1, "Which queue?", "NATS."), talk(2, "Hello")])
    yield json.dumps({"conversations": [{"id": 1, "messages": chat("One", "Two")}]})
    records = list(map(json.loads, TRANSCRIPTS["claude.jsonl"].splitlines()))
    yield from (wrap(records) for wrap in WRAPPINGS.values())
    yield from (content for name, content in TRANSCRIPTS.items() if name.endswith(".json"))


def _archives():
    return [zipped({"a.md": "# A\n\nText.", "in/b.zip": zipped({"c.txt": "More."})}), slack("One"), zipped(ACCOUNT)]


def _members():
    day = [{"user": "U1", "ts": "1709373600.1", "thread_ts": "1709373600.1", "text": "<@U1> <https://a.b|c>"}]
    rooms = {"users.json": [{"id": "U1", "name": "ana"}], "channels.json": [{"id": "C1", "name": "eng"}]}
    packs = (rooms | {"eng/2024-03-02.json": day}, {"conversations.json": [talk(1, "Hi")]}, ACCOUNT)
    return list(map(json.dumps, packs))


TARGETS = {
    "subtitles": partial(read, "a.vtt"),
    "calendar": partial(read, "a.ics"),
    "structured": partial(read, "a.json"),
    "export": partial(read, "conversations.json"),
    "archive": partial(read, "a.zip"),
    "members": members,
    "unnamed": partial(read, ""),
}
SEEDS = {
    "subtitles": lambda: _SUBTITLES,
    "calendar": lambda: _CALENDARS,
    "structured": lambda: _JSON,
    "export": _exports,
    "archive": _archives,
    "members": _members,
    "unnamed": lambda: [
        "会議は水曜日です。".encode("shift_jis"),
        "<!doctype html><p>Hello",
        "Message-ID: <1@a>\nSubject: A\n\nHello",
        *_SUBTITLES,
        *_CALENDARS,
        *_JSON,
        *_archives(),
    ],
}
