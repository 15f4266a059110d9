import pytest
from support.databases import PASSWORD
from support.helpers import dialogue, holding, said, write
from support.serving import Running, Server, token, until

import bywhom


@pytest.fixture
def database(cluster):
    return cluster.database()


def filled(memory):
    source = memory.add(write("a.md", "# Refunds\n\nRefunds close after 30 days.\r\n")).added[0]
    memory.remember("Refunds close after 30 days.", source=source, quote="Refunds close after 30 days.")
    memory.add_conversation(dialogue("Ana: My knee hurts."), audience="private")
    memory.erase(memory.add_text("The codename is Heron.").id, yes=True)
    return source


def test_a_store_moves_to_postgresql_and_back_with_its_digest_people_and_settings(memory, database, run, tmp_path):
    source, secret = filled(memory), token(memory, "Bo", "board")
    memory.settings.set("limits.file_mb", "7")
    made = run("--store", database, "admin", "workspace", "create", "acme", "--copy-of", memory.path)
    assert "?workspace=acme" in made.out
    status = run("--store", f"{database}?workspace=acme", "status", "--json").json
    assert (status["digest"], PASSWORD in status["store"]) == (memory.status().digest, False)
    run("--store", database, "admin", "workspace", "export", "acme", "back")
    assert memory.admin.audit()
    with bywhom.open("back") as back:
        assert (back.status().digest, back.status().audiences) == (status["digest"], ["private", "team"])
        assert (back.original(source.id), back.doctor().healthy) == (memory.original(source.id), True)
        assert (back.admin.audit(), back.settings.get("limits.file_mb").value) == (memory.admin.audit(), "7")
        assert back._session.project.storage.accounts.tokens.caller(secret).person == "Bo"


def test_export_and_import_keep_the_digest_too(memory, database, replica):
    filled(memory)
    # Neither has been compared with the other, and moving them must not add a verdict.
    for person, word in (("bo", "Always"), ("cy", "Never")):
        (other := replica(person)).remember(f"{word} deploy on Friday")
        for path in (other.path / "ledger" / "team").iterdir():
            path.rename(memory.path / "ledger" / "team" / path.name)
    with bywhom.open(database, create=True) as shared:
        shared.import_folder(memory.export("out").path)
        (back := replica("di")).import_folder(shared.export("again").path)
        assert memory.status().digest == shared.status().digest == back.status().digest


def test_row_level_security_holds_where_the_programs_own_checks_are_passed_by(database, cluster):
    import psycopg

    for name in ("acme", "globex"):
        with bywhom.open(f"{database}?workspace={name}", create=True) as memory:
            filled(memory)
            token(memory, name)
            assert ([one.name for one in memory.admin.people()], memory.status().claims) == ([name], 1)
    tables = cluster.sql("SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname ~ '_acme$'", database)

    def rows_seen(options):
        with psycopg.connect(database, options=options) as connection:
            return sum(connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for (table,) in tables)

    assert rows_seen("-c bywhom.workspace=acme") > 20
    assert rows_seen("-c bywhom.workspace=globex") == rows_seen("") == 0
    with bywhom.open(f"{database}?workspace=globex") as memory, pytest.raises(bywhom.StoreError, match="row-level"):
        memory._session.project.storage.connection.run("INSERT INTO bywhom_index_acme.notes VALUES ('a', 'b')")
    with bywhom.open(f"{cluster.superuser(database)}?workspace=acme") as memory:
        assert memory.doctor().issues == []
    cluster.sql("CREATE DATABASE superusers")
    with bywhom.open(cluster.superuser("superusers"), create=True) as memory:
        assert "exempt from row-level security" in memory.doctor().issues[0].problem


def test_a_suspended_workspace_waits_whole_and_an_erased_one_stays_gone(database, cluster, run):
    workspaces, acme = bywhom.Workspaces(database), f"{database}?workspace=acme"
    run("--store", database, "remember", "Lunch is at noon.")
    workspaces.create("acme")
    with bywhom.open(acme) as memory, bywhom.open(database) as other:
        secret, strangers = token(memory, "Bo"), token(other, "Bo")
    with Server(acme, with_worker=False) as server:
        assert server.call("status", strangers).status_code == 401
        receipt = server.send(
            "POST", "/v1/uploads?name=a.md", secret, content=b"# Launch\n\nCustomer refunds close after thirty days."
        ).json()
        assert "no worker is running" in receipt["error"]
        assert workspaces.suspend("acme").state == "suspended"
        refused = server.call("remember", secret, statement="Tea is at four.")
        assert (refused.status_code, server.send("GET", "/health").status_code) == (503, 503)
        assert "is suspended" in refused.json()["message"]
        with Running("--store", database, "worker"):
            until(lambda: not cluster.sql("SELECT 1 FROM bywhom_queue.procrastinate_jobs", database))
            workspaces.export("acme", "copy")
            with bywhom.open("copy") as copy:
                assert (copy.sources(), copy._session.project.storage.accounts.queue.file_of(receipt["id"])[:3]) == (
                    [],
                    b"# L",
                )
            workspaces.resume("acme")
            until(lambda: server.call("wiki.show", secret, page="Launch").status_code == 200)

            assert "--yes" in run("--store", database, "admin", "workspace", "erase", "acme").out
            assert server.call("status", secret).json()["sources"] == 1
            workspaces.erase("acme", yes=True)
            assert server.call("remember", secret, statement="Tea is at four.").status_code == 503
            workspaces.create("acme")
            assert "another has its name" in server.call("status").json()["message"]
            assert server.send("POST", "/v1/uploads", content=b"For the next tenant?").status_code == 503
            workspaces.erase("acme", yes=True)
    assert [one.name for one in workspaces.list()] == ["default"]
    assert cluster.sql("SELECT 1 FROM pg_namespace WHERE nspname ~ 'acme'", database) == []
    with bywhom.open(database) as other:
        assert said(other.claims()) == ["Lunch is at noon."]


def test_a_worker_that_could_not_report_a_job_does_not_keep_it_for_ever(database, cluster):
    bywhom.Workspaces(database).create("default")
    once = """CREATE SEQUENCE ends; GRANT ALL ON ends TO app;
        CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF OLD.queue_name = 'upload' THEN IF nextval('public.ends') = 1 THEN RAISE 'down'; END IF; END IF;
            RETURN OLD; END $$;
        CREATE TRIGGER fail BEFORE DELETE ON bywhom_queue.procrastinate_jobs FOR EACH ROW EXECUTE FUNCTION fail()"""
    cluster.sql(once, database)
    with Server(database) as server:
        ids = [server.send("POST", "/v1/uploads?origin=a", content=text).json()["id"] for text in ("Old.", "New.")]
        until(lambda: server.send("GET", f"/v1/uploads/{ids[1]}").json()["state"] == "done", 40)
        assert [one["title"] for one in server.call("sources").json()] == ["New."]


def test_a_copy_that_an_erasure_overtakes_is_sound(database):
    with bywhom.open(database, create=True) as memory:
        sources = [memory.add_text(f"Bird {n} is called Heron.") for n in range(4)]

        def erasing(step, done, total):
            while step == "Copying texts" and sources:
                memory.erase(sources.pop().id, yes=True)

        bywhom.Workspaces(database, progress=erasing).export("default", "copy")
    with bywhom.open("copy") as copy:
        assert (copy.doctor().healthy, holding(copy, "heron")) == (True, [])


def test_a_backup_is_restored_as_the_manual_says(database, cluster):
    with bywhom.open(database, create=True) as memory:
        filled(memory)
        before = memory.status().digest, memory.search("refunds")
    assert before[1]
    options = "--format=custom", "--exclude-schema=bywhom_index_*", "--file=backup.dump"
    cluster.run("pg_dump", *options, cluster.superuser(database))
    restored = cluster.database(with_vector=False)
    cluster.run("pg_restore", "--exit-on-error", "--dbname", cluster.superuser(restored), "backup.dump")
    with bywhom.open(cluster.superuser(restored)) as memory:
        assert memory.doctor().healthy
    with bywhom.open(restored) as memory:
        assert (memory.status().digest, memory.search("refunds")) == before
        assert memory.remember("Tea is at four.") and memory.doctor().healthy
