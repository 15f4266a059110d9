"""What PostgreSQL adds to the contract suite: that it agrees with SQLite, and how it fails."""

import random
import re
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from support import remotes
from support.databases import PASSWORD, free_port
from support.helpers import dialogue, git, holding, said, texts, write
from support.histories import ACTS, state
from support.serving import until

import bywhom
from bywhom.base.records import Filter

ODD = [
    "nul\0inside",
    "one\1\2two",
    "quote' \"back\\slash {a,b} NULL",
    "100% ? $1 ;",
    "Đà Nẵng 缓存 C++ 3.12.1",
    "x" * 200,
]


@pytest.fixture
def store(cluster):
    return f"{cluster.shared}?workspace=w{secrets.token_hex(4)}"


def copied(cluster, local):
    bywhom.Workspaces(cluster.shared).create(name := f"w{secrets.token_hex(4)}", copy_of=local.path)
    return bywhom.open(f"{cluster.shared}?workspace={name}")


@pytest.mark.parametrize("seed", range(4))
def test_any_history_reads_the_same_on_both_engines(memory, replica, tmp_path, seed):
    dice, other = random.Random(seed), replica("bo")
    for _ in range(40):
        with suppress(bywhom.InvalidInput, bywhom.NotFound):
            ACTS[dice.choice([*ACTS, "set", "rule"])](dice.choice([memory, other]), dice.randrange(6))
    memory.import_folder(other.path)
    bywhom.Workspaces(memory.store).export(memory.store.rpartition("=")[2], tmp_path / "back")

    def read(one):
        return (
            state(one),
            one.recent(),
            one.authors(),
            one.sources(),
            one.claims(limit=7, offset=2),
            one.search("choice"),
        )

    with bywhom.open(tmp_path / "back") as back:
        assert read(back) == read(memory) and back.status().claims > 5


def test_odd_text_filters_and_full_text_scores_are_the_same_on_both_engines(cluster, replica):
    local = replica("ana")
    for n, odd in enumerate(ODD):
        local.add(
            write(f"a[{n}]/{n}.md", f"# Notes {n}\n\nRunning the caches " + "again " * n + re.sub("[\0-\2]", "", odd))
        )
        local.add_conversation(
            dialogue(f"{odd[:40]}: The cache runs {odd}"), origin=f"chat:{odd}"[:99], fields={"k": f"{n}"}
        )
        local.remember(f"Cache {n} has {odd[:50]}", about=[odd[:50].replace(":", "")])
    globs = "*.md", "a[[]1]/?.md", "[0-2].md", "[^0-2].md", "[2-0].md", "[", "]", "\\", "(", "%", "chat:*"

    def read(memory):
        index = memory._session.store().index
        scores = [index.matching(terms, Filter(), 20) for terms in (["run", "again"], ["c++", "缓存"], ["x" * 200])]
        return (
            [[(place.key, round(score, 6)) for place, score in found] for found in scores],
            [texts(memory.search(odd)) for odd in ODD],
            [memory.sources(origin=glob) for glob in globs],
            memory.sources(where={"k": "2"}),
            [memory.show(source.id) for source in memory.sources()],
            state(memory),
        )

    with copied(cluster, local) as shared:
        assert read(shared) == read(local) and all(read(local)[0])


def test_a_nul_in_a_ledgers_text_is_kept(cluster, replica):
    from bywhom.base.records import Actor
    from bywhom.storage.folder.log import FolderLog
    from bywhom.storage.ledger import bodies

    local, claim = replica("ana"), bodies.ClaimBody("fact", ODD[0] + ODD[1], about=[("", ODD[0])])
    FolderLog(local.path).append("team", Actor(ODD[0], None, "cli"), [bodies.event_of(claim)], 0)
    with copied(cluster, local) as shared:
        assert (shared.authors(), [one.name for one in shared.entities.list()]) == ([ODD[0]], [ODD[0]])


def test_what_the_index_cannot_take_is_refused_and_does_no_harm(memory):
    with pytest.raises(bywhom.InvalidInput, match="too long for PostgreSQL"):
        memory.add_conversation(dialogue(f"{secrets.token_hex(3000)}: Hello."))
    memory.remember("Lunch is at noon.")
    assert (memory.status().operations, memory.doctor().healthy) == (1, True)


@pytest.mark.models
def test_the_vector_index_is_used_and_a_small_audience_is_found_behind_many_nearer_vectors(memory, cluster):
    memory.add_conversation([{"text": f"The dog number {n} barks at night."} for n in range(700)], audience="board")
    memory.add_text("A puppy was howling.")
    with bywhom.open(memory.store, audiences=["team"]) as team:
        assert texts(team.search("dogs barking")) == ["A puppy was howling."]
    assert len(memory.search("dogs barking", 50)) == 50

    # Row-level security can keep the planner from an index altogether.
    link, table = memory._session.project.storage.connection, memory._session.project.semantic.vectors.table
    link.run("SET enable_seqscan = off")
    nearest = f"SELECT key FROM {table} ORDER BY cells OPERATOR(public.<#>) '{[1] * 384}' LIMIT 5"
    assert "_cells_idx" in str(link.rows(f"EXPLAIN {nearest}"))
    assert "Index Cond: (lexemes" in str(link.rows("EXPLAIN SELECT number FROM words WHERE lexemes @@ 'puppi'"))


def test_an_erasure_leaves_the_files_even_while_others_read_and_wait_to_write(memory, cluster):
    source = memory.add_text("The codename is Heron.", title="Heron")
    assert len(holding(memory, "heron")) > 4
    with ThreadPoolExecutor() as pool, bywhom.open(memory.store) as other:
        with memory._session.project.log.locked():
            pool.submit(cluster.sql, "SELECT pg_sleep(1)", memory.store)
            written = pool.submit(other.remember, "Lunch is at noon.")
            until(lambda: cluster.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))
            assert "write-ahead log" in memory.erase(source.id, yes=True).remaining[-1]
        assert [written.result()] == memory.claims()
    assert holding(memory, "heron") == []


def test_no_machine_keeps_any_of_it(memory, tmp_path, monkeypatch):
    memory.add_text("# Launch\n\nThe launch is called Heron. The team likes birds.")
    memory.settings.set("limits.file_mb", "7")
    git(tmp_path, "init", "--bare", "remote.git")
    memory.remotes.add(tmp_path / "remote.git")
    assert memory.wiki.build().claims == memory.wiki.lint().pages == 1
    assert memory.garden(dry_run=True).dry_run and memory.sync().remotes[0].sent.sources == 1
    with bywhom.open(memory.store, agent="codex") as agent, pytest.raises(bywhom.ClaimRefused):
        agent.decide("Call it Egret", source=memory.sources()[0], quote="is called Egret")
    assert "launch.md" in git(tmp_path / "remote.git", "ls-tree", "-r", "bywhom")
    assert [path.name for path in (tmp_path / "home").rglob("*") if path.is_file()] in ([], ["sync.lock"])

    monkeypatch.setenv("BYWHOM_HOME", str(tmp_path / "another machine"))
    with bywhom.open(memory.store, agent="codex") as agent:
        assert agent.settings.get("limits.file_mb").value == "7" and "Heron" in agent.wiki.show("Launch").text
        with pytest.raises(bywhom.ClaimRefused):
            agent.decide("Call it Egret")


def test_the_index_is_made_again_if_it_is_dropped_and_left_alone_if_another_version_has_it(memory, cluster):
    claim, schema = memory.remember("Lunch is at noon."), f"bywhom_index_{memory.store.rpartition('=')[2]}"
    cluster.sql(f"DROP SCHEMA {schema} CASCADE", memory.store)
    assert memory.claims() == [claim]
    cluster.sql(f"COMMENT ON SCHEMA {schema} IS 'later'", memory.store)
    with pytest.raises(bywhom.StoreError, match="another version"):
        memory.claims()


def test_a_lost_connection_is_made_again_but_never_while_it_held_the_lock(memory, cluster):
    def cut():
        own = memory._session.project.storage.connection.value("SELECT pg_backend_pid()")
        cluster.sql(f"SELECT pg_terminate_backend({own}, 5000)")

    cut()
    memory.remember("Lunch is at noon.")
    with memory._session.project.log.locked(), pytest.raises(bywhom.StoreError, match="cannot reach"):
        cut()
        memory.remember("Tea is at four.")
    assert said(memory.claims()) == ["Lunch is at noon."]


def test_texts_are_kept_in_s3_and_erased_there_with_their_versions(cluster, s3_endpoint):
    bucket, workspaces = remotes.Bucket(s3_endpoint), bywhom.Workspaces(cluster.shared)
    bucket.bucket.Versioning().enable()
    bucket.put("theirs", b"Not ours.")
    workspaces.create(name := f"w{secrets.token_hex(4)}", blobs=bucket.url)
    with bywhom.open(f"{cluster.shared}?workspace={name}") as memory:
        secret, kept = memory.add(write("a.md", "It is Heron.\r\n"), write("b.md", "Lunch is at noon.")).added
        assert bucket.holds("Heron") and memory.original(secret.id).content == b"It is Heron.\r\n"
        memory.erase(secret.id, yes=True)
        assert (memory.show(kept.id).text, memory.doctor().healthy) == ("Lunch is at noon.", True)
    assert len(list(bucket.bucket.object_versions.all())) == 2
    workspaces.erase(name, yes=True)
    assert [one.key for one in bucket.bucket.object_versions.all()] == ["memory/theirs"]
    with pytest.raises(bywhom.StoreError, match="does not exist"):
        workspaces.create(name, blobs=f"s3://no-such-bucket?endpoint={s3_endpoint}")
    assert name not in [one.name for one in workspaces.list()]


def test_an_erasure_does_not_begin_while_s3_is_out_of_reach(cluster, s3_endpoint):
    bucket = remotes.Bucket(s3_endpoint)
    bywhom.Workspaces(cluster.shared).create(name := f"w{secrets.token_hex(4)}", blobs=bucket.url)
    with bywhom.open(f"{cluster.shared}?workspace={name}") as memory:
        memory.add_text("Lunch is at noon.")
        claim = memory.remember("The codename is Heron.")
        bucket.reset()
        bucket.bucket.delete()
        with pytest.raises(bywhom.StoreError, match="cannot use s3://"):
            memory.erase(claim.id, yes=True)
        assert memory.claims() == [claim]


def test_a_database_that_cannot_be_used_says_why_and_shows_no_password(cluster, run):
    good, bare = cluster.shared, cluster.database(with_vector=False)
    for url, words in {
        good.replace(str(cluster.port), str(free_port())): "Connection refused",
        good.replace("app:", "app:x"): "password authentication failed",
        good.replace("app:", "app:a@b/"): "that is no PostgreSQL URL",
        f"{good}?workspce=acme": "no parameter named workspce",
        good.replace("postgresql", "postgresql+psycopg"): "a URL starts with",
        f"host=127.0.0.1 password={PASSWORD}": "a URL starts with",
        f"{good}?workspace=Acme": "cannot name a workspace",
        f"{good}?workspace=typo": "has no workspace typo",
        bare: "as a superuser run CREATE EXTENSION vector",
    }.items():
        with pytest.raises(bywhom.BywhomError, match=words) as raised, bywhom.open(url, create=url == bare):
            pass
        assert PASSWORD not in str(raised.value)
    done = run("--store", f"{good}?workspace=typo", "remember", "Lunch is at noon.", status=1)
    assert "has no workspace typo" in done.err and len(done.err.splitlines()) == 1
