"""The index's tables. Each engine adds its own for full text. Any change to these statements rebuilds every index."""

from bywhom.base.text.topics import word_vectors

# Raise this when the same ledger would fill the same tables differently, as when terms are cut another way, or
# a text's language is told another way.
_PROJECTION = 4
NEWS = "kind IN ('claim', 'retraction', 'erasure', 'page')"
IS_PRIVATE = "substr(audience || '-', 1, 8) = 'private-'"

SCHEMA = (
    f"CREATE TABLE notes (name $TEXT PRIMARY KEY, value $TEXT NOT NULL /* projection {_PROJECTION} */)",
    # It stands until every log has been read once.
    "INSERT INTO notes VALUES ('partial', '')",
    """CREATE TABLE segments (
        name $TEXT PRIMARY KEY, stamp $TEXT NOT NULL, consumed $INTEGER NOT NULL, checksum $INTEGER NOT NULL,
        damaged $INTEGER NOT NULL)""",
    "CREATE TABLE operations (hash $TEXT PRIMARY KEY, audience $TEXT NOT NULL, clock $INTEGER NOT NULL) $WITHOUT_ROWID",
    "CREATE INDEX operations_by_clock ON operations (audience, clock)",
    "CREATE TABLE audiences (name $TEXT PRIMARY KEY) $WITHOUT_ROWID",
    """CREATE TABLE events (
        audience $TEXT, id $TEXT, erased BOOLEAN NOT NULL, PRIMARY KEY (audience, id)) $WITHOUT_ROWID""",
    # Erased events, by id, and operations with a blank actor, by hash. `lingers`: a log still holds the body.
    """CREATE TABLE blanks (
        audience $TEXT, id $TEXT, lingers BOOLEAN NOT NULL, PRIMARY KEY (audience, id)) $WITHOUT_ROWID""",
    "CREATE INDEX lingering ON blanks (lingers) WHERE lingers",
    # `since` is when the event `successor` took effect. If its body is erased, only the time it was recorded is left.
    """CREATE TABLE replaced (
        audience $TEXT, id $TEXT, successor $TEXT, since $TEXT NOT NULL, recorded $TEXT NOT NULL, writer $TEXT NOT NULL,
        PRIMARY KEY (audience, id, successor)) $WITHOUT_ROWID""",
    "CREATE INDEX replaced_by_successor ON replaced (successor)",
    # Each version that was forgotten, or whose file went, and who recorded that.
    """CREATE TABLE removals (
        audience $TEXT, source $TEXT, id $TEXT, recorded $TEXT NOT NULL, clock $INTEGER NOT NULL, person $TEXT,
        PRIMARY KEY (audience, source, id)) $WITHOUT_ROWID""",
    """CREATE TABLE sources (
        number $INTEGER PRIMARY KEY, id $TEXT NOT NULL, title $TEXT NOT NULL, origin $TEXT NOT NULL, date $TEXT,
        kind $TEXT NOT NULL, author $TEXT, status $TEXT, audience $TEXT NOT NULL, added $TEXT NOT NULL, added_by $TEXT,
        current BOOLEAN NOT NULL, clock $INTEGER NOT NULL, text $TEXT, original $TEXT, digest $TEXT NOT NULL,
        since $TEXT NOT NULL, fields $TEXT NOT NULL, columns $TEXT, UNIQUE (id, audience))""",
    "CREATE INDEX sources_by_origin ON sources (origin, audience)",
    "CREATE INDEX sources_by_time ON sources (added, clock)",
    "CREATE INDEX sources_by_text ON sources (text)",
    "CREATE INDEX sheets ON sources (number) WHERE columns IS NOT NULL",
    "CREATE TABLE fields (source $INTEGER, key $TEXT, value $TEXT NOT NULL, PRIMARY KEY (source, key)) $WITHOUT_ROWID",
    # The paths that a commit touched. `was` is empty unless the commit renamed one.
    "CREATE TABLE touches (path $TEXT, source $INTEGER, was $TEXT NOT NULL, PRIMARY KEY (path, source)) $WITHOUT_ROWID",
    "CREATE INDEX touches_by_source ON touches (source)",
    # The hashes of the commits that a pull request merged.
    "CREATE TABLE merges (hash $TEXT, source $INTEGER, PRIMARY KEY (hash, source)) $WITHOUT_ROWID",
    # How each file looked to `stat` when it was last read. Losing one costs only a second reading.
    """CREATE TABLE stamps (
        audience $TEXT, origin $TEXT, stamp $TEXT NOT NULL, PRIMARY KEY (audience, origin)) $WITHOUT_ROWID""",
    # The version of each item that a connection last pulled, the full listing that it was last in, and why it failed.
    """CREATE TABLE pulled (
        connection $TEXT, audience $TEXT, origin $TEXT, version $TEXT NOT NULL, retry BOOLEAN NOT NULL,
        listing $TEXT NOT NULL, problem $TEXT, PRIMARY KEY (connection, audience, origin)) $WITHOUT_ROWID""",
    "CREATE INDEX retries ON pulled (connection, audience, origin) WHERE retry",
    "CREATE INDEX failures ON pulled (connection, audience, origin) WHERE problem IS NOT NULL",
    # Sources whose text has not arrived, or is damaged. They are tried again whenever the index catches up.
    "CREATE TABLE waiting (source $INTEGER PRIMARY KEY, sections $TEXT NOT NULL)",
    """CREATE TABLE messages (
        id $TEXT NOT NULL, audience $TEXT NOT NULL, source $TEXT NOT NULL, position $INTEGER NOT NULL,
        locator $TEXT NOT NULL, speaker $TEXT, date $TEXT, text $TEXT NOT NULL)""",
    "CREATE INDEX messages_by_source ON messages (source, position)",
    "CREATE TABLE speakers (audience $TEXT, name $TEXT, PRIMARY KEY (audience, name)) $WITHOUT_ROWID",
    # Those of passages and claims, other than English. A query is stemmed in each.
    "CREATE TABLE languages (audience $TEXT, language $TEXT, PRIMARY KEY (audience, language)) $WITHOUT_ROWID",
    # `key` is a hash of the words that are embedded. Numbers only grow, so one marks how far embedding has got.
    # Passages with one `likeness` are copies of each other.
    """CREATE TABLE passages (
        number $INTEGER PRIMARY KEY $AUTOINCREMENT, source $INTEGER NOT NULL, position $INTEGER NOT NULL,
        key $INTEGER NOT NULL, speaker $TEXT, date $TEXT, size $INTEGER NOT NULL, asks BOOLEAN NOT NULL,
        event $TEXT NOT NULL, start $INTEGER NOT NULL, locator $TEXT NOT NULL, heading $TEXT NOT NULL,
        likeness $INTEGER NOT NULL, language $TEXT NOT NULL, text $TEXT NOT NULL)""",
    "CREATE INDEX passages_by_place ON passages (source, position)",
    "CREATE INDEX passages_by_key ON passages (key)",
    "CREATE INDEX passages_by_date ON passages (date $NULLS_FIRST)",
    # Each is filed twice: `word` is the first term of either form.
    """CREATE TABLE abbreviations (
        word $TEXT, short $TEXT, long $TEXT, source $INTEGER,
        PRIMARY KEY (word, short, long, source)) $WITHOUT_ROWID""",
    "CREATE TABLE definitions (source $INTEGER, term $TEXT, meaning $TEXT NOT NULL, PRIMARY KEY (source, term))",
    """CREATE TABLE pointers (
        name $TEXT, role $TEXT, source $INTEGER, PRIMARY KEY (name, role, source)) $WITHOUT_ROWID""",
    "CREATE INDEX named_successors ON pointers (source) WHERE role = 'successor'",
    # Every event but sources and messages, as it was written. What they add up to is worked out when they are read.
    """CREATE TABLE entries (
        number $INTEGER PRIMARY KEY $AUTOINCREMENT, id $TEXT NOT NULL, audience $TEXT NOT NULL, kind $TEXT NOT NULL,
        clock $INTEGER NOT NULL, writer $TEXT NOT NULL, place $INTEGER NOT NULL, recorded $TEXT NOT NULL, person $TEXT,
        agent $TEXT, refs $BLOB NOT NULL, body $BLOB)""",
    "CREATE INDEX entries_by_id ON entries (id)",
    "CREATE INDEX entries_by_kind ON entries (kind, number) WHERE kind != 'claim'",
    f"CREATE INDEX entries_by_time ON entries (recorded) WHERE {NEWS}",
    "CREATE TABLE refs (target $TEXT, role $TEXT, entry $INTEGER, PRIMARY KEY (target, role, entry)) $WITHOUT_ROWID",
    "CREATE INDEX supersessions ON refs (target, role) WHERE role = 'supersedes'",
    # `key` is a hash of the statement, which finds equal claims and their vector. `topic` is in hex; a fact has none.
    f"""CREATE TABLE claims (
        number $INTEGER PRIMARY KEY, audience $TEXT NOT NULL, kind $TEXT NOT NULL, key $INTEGER NOT NULL, date $TEXT,
        clock $INTEGER NOT NULL, author $TEXT NOT NULL, topic $TEXT /* words {word_vectors().stamp} */)""",
    "CREATE INDEX claims_with_topics ON claims (number) WHERE topic IS NOT NULL",
    "CREATE INDEX claims_by_author ON claims (author, kind, date $NULLS_FIRST, clock, key)",
    f"CREATE INDEX private_claims ON claims (number) WHERE {IS_PRIVATE}",
    "CREATE INDEX claims_by_key ON claims (key)",
    "CREATE INDEX claims_by_kind ON claims (kind, date $NULLS_FIRST, clock, key)",
    """CREATE TABLE mentions (
        name $TEXT, kind $TEXT, clock $INTEGER, claim $INTEGER,
        PRIMARY KEY (name, kind, clock, claim)) $WITHOUT_ROWID""",
    # Names that are more than their core, as "mobile-apps" is. Two with one core may be one entity.
    "CREATE TABLE cores (core $TEXT, name $TEXT, PRIMARY KEY (core, name)) $WITHOUT_ROWID",
    "CREATE TABLE slots (name $TEXT, slot $TEXT, claim $INTEGER, PRIMARY KEY (name, slot, claim)) $WITHOUT_ROWID",
    # Every name that may have a conflict over a slot. One with a new claim is here until it has been looked at.
    "CREATE TABLE suspects (name $TEXT PRIMARY KEY, new BOOLEAN NOT NULL) $WITHOUT_ROWID",
    "CREATE INDEX new_suspects ON suspects (name) WHERE new",
    # Why a claim, named by its id, may not be plainly current, and from what day. So a list need not read them all.
    "CREATE TABLE signs (sign $TEXT, day $TEXT, claim $TEXT, PRIMARY KEY (sign, day, claim)) $WITHOUT_ROWID",
    "CREATE INDEX signs_by_claim ON signs (claim)",
    "CREATE TABLE paths (stem $TEXT, claim $INTEGER, PRIMARY KEY (stem, claim)) $WITHOUT_ROWID",
    # How far `consolidate` has read each source. Losing one costs only a second reading.
    "CREATE TABLE checkpoints (source $TEXT PRIMARY KEY, position $INTEGER NOT NULL) $WITHOUT_ROWID",
)
