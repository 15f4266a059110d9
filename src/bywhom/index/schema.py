"""The index's tables. Any change to these statements makes every index rebuild itself."""

# Raise this when the same ledger would fill the same tables differently, as when terms are cut another way.
_PROJECTION = 1

SCHEMA = (
    f"CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL /* projection {_PROJECTION} */)",
    "INSERT INTO notes VALUES ('identity', hex(randomblob(8)))",
    """CREATE TABLE segments (
        name TEXT PRIMARY KEY, stamp TEXT NOT NULL, consumed INTEGER NOT NULL, checksum INTEGER NOT NULL,
        damaged INTEGER NOT NULL)""",
    "CREATE TABLE operations (hash TEXT PRIMARY KEY, audience TEXT NOT NULL, clock INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE INDEX operations_by_clock ON operations (audience, clock)",
    """CREATE TABLE events (
        audience TEXT, id TEXT, kind TEXT NOT NULL, erased INTEGER NOT NULL, parent TEXT, PRIMARY KEY (audience, id)
    ) WITHOUT ROWID""",
    # `since` is when the event `successor` took effect. If its body is erased, only the time it was recorded is left.
    """CREATE TABLE replaced (
        audience TEXT, id TEXT, successor TEXT, since TEXT NOT NULL, recorded TEXT NOT NULL,
        PRIMARY KEY (audience, id, successor)) WITHOUT ROWID""",
    """CREATE TABLE sources (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL, title TEXT NOT NULL, origin TEXT NOT NULL, date TEXT,
        kind TEXT NOT NULL, author TEXT, status TEXT, audience TEXT NOT NULL, added TEXT NOT NULL, added_by TEXT,
        current INTEGER NOT NULL, clock INTEGER NOT NULL, text TEXT, original TEXT, digest TEXT NOT NULL,
        since TEXT NOT NULL, fields TEXT NOT NULL, columns TEXT, UNIQUE (id, audience))""",
    "CREATE INDEX sources_by_origin ON sources (origin, audience)",
    "CREATE INDEX sources_by_text ON sources (text)",
    "CREATE INDEX sheets ON sources (number) WHERE columns IS NOT NULL",
    # How each file looked to `stat` when it was last read. Losing one costs only a second reading.
    """CREATE TABLE stamps (
        audience TEXT, origin TEXT, stamp TEXT NOT NULL, PRIMARY KEY (audience, origin)) WITHOUT ROWID""",
    # Sources whose text has not arrived, or is damaged. They are tried again whenever the index catches up.
    "CREATE TABLE waiting (source INTEGER PRIMARY KEY, sections TEXT NOT NULL)",
    """CREATE TABLE messages (
        id TEXT NOT NULL, audience TEXT NOT NULL, source TEXT NOT NULL, position INTEGER NOT NULL,
        locator TEXT NOT NULL, speaker TEXT, date TEXT, text TEXT NOT NULL)""",
    "CREATE INDEX messages_by_source ON messages (source, position)",
    "CREATE TABLE speakers (audience TEXT, name TEXT, PRIMARY KEY (audience, name)) WITHOUT ROWID",
    # `key` is a hash of the words that are embedded. Numbers only grow, so one marks how far embedding has got.
    """CREATE TABLE passages (
        number INTEGER PRIMARY KEY AUTOINCREMENT, source INTEGER NOT NULL, position INTEGER NOT NULL,
        key INTEGER NOT NULL, speaker TEXT, date TEXT, size INTEGER NOT NULL, asks INTEGER NOT NULL,
        event TEXT NOT NULL, start INTEGER NOT NULL, locator TEXT NOT NULL, heading TEXT NOT NULL,
        text TEXT NOT NULL)""",
    "CREATE INDEX passages_by_place ON passages (source, position)",
    "CREATE INDEX passages_by_key ON passages (key)",
    "CREATE INDEX passages_by_date ON passages (date)",
    """CREATE VIRTUAL TABLE words USING fts5 (
        body, heading, content = '', tokenize = "porter ascii tokenchars '_+#'")""",
)
