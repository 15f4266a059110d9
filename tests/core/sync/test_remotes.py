"""Naming remotes, trusting committed settings, and what is particular to git and to failing."""

import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from support.helpers import git, said, write
from support.remotes import Repository, mirrors_hold

import bywhom
from bywhom.storage.remotes import address_of


@pytest.fixture
def origin(tmp_path):
    """The current folder is a clone of this, with one commit on main."""
    remote = Repository(tmp_path / "shop.git")
    git(remote.root, "symbolic-ref", "HEAD", "refs/heads/main")
    git(".", "init", "-b", "main")
    git(".", "remote", "add", "origin", "../shop.git")
    publish(write("a.md", "Refunds close after 30 days."))
    return remote


def publish(*paths):
    git(".", "add", "--force", *paths)
    git(".", "commit", "-m", "Change")
    git(".", "push", "origin", "main")


def clone(origin, name):
    git("..", "clone", origin.root, name)
    return Path("..", name).resolve()


@pytest.mark.parametrize(
    ("given", "kind", "url", "branch"),
    [
        ("git+ssh://git@example.com/acme/shop.git", "git", "ssh://git@example.com/acme/shop.git", "bywhom"),
        ("git+https://example.com/acme/shop#team/memory", "git", "https://example.com/acme/shop", "team/memory"),
        ("https://ana@example.com/acme/shop", "git", "https://ana@example.com/acme/shop", "bywhom"),
        ("git+file:///srv/shop.git", "git", "file:///srv/shop.git", "bywhom"),
        ("git@example.com:acme/shop.git", "git", "git@example.com:acme/shop.git", "bywhom"),
        ("s3://acme/memory?region=eu-west-1", "s3", "s3://acme/memory?region=eu-west-1", ""),
        ("/mnt/team #1/memory", "folder", "/mnt/team #1/memory", ""),
    ],
)
def test_each_form_of_address_is_read(given, kind, url, branch):
    address = address_of(given, None)
    assert (address.kind, address.url, address.branch) == (kind, url, branch)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("orgin", "no git remote named orgin"),
        ("https://ana:made-up@example.com/a", "password"),
        ("ext::sh -c true", "no kind of remote"),
        ("--upload-pack=true", "no kind of remote"),
        ("git+ssh://-oProxyCommand=true/a", "no kind of remote"),
        ("ftp://example.com/a", "no kind of remote"),
        ("s3://", "names no bucket"),
        ("git@example.com:a#b..c", "cannot name a branch"),
        ("", "no remote"),
    ],
)
def test_a_bad_address_gets_one_line_and_creates_nothing(run, given, cause):
    done = run("remote", "add", "--", given, status=1)
    assert (cause in done.err, "made-up" in done.err, list(Path().iterdir())) == (True, False, [])


def test_it_says_who_can_read_and_touches_no_work_tree_or_other_branch(run, origin):
    write("a.md", "An edit that is not committed.")

    def state():
        return git(".", "status", "--porcelain"), git(".", "for-each-ref"), git(origin.root, "rev-parse", "main")

    before = state()
    assert "Anyone who can clone" in run("remote", "add", "origin").out
    run("remember", "Ana owns billing.")
    # As within one of git's hooks.
    assert "sent 1 claim" in run("sync", env={"GIT_DIR": ".git", "GIT_INDEX_FILE": ".git/index"}).out
    assert state() == before
    assert git(origin.root, "branch", "--format=%(refname:short)").split() == ["bywhom", "main"]
    assert "Ana owns billing." in git(origin.root, "grep", "billing", "bywhom")


def test_a_branch_with_somebodys_work_is_never_written_to(run, origin):
    run("remember", "Ana owns billing.")
    run("remote", "add", "origin")
    run("sync")
    git(origin.root, "update-ref", "refs/heads/bywhom", "main")
    assert "nothing here is lost" in run("sync", status=1).err
    assert git(origin.root, "rev-parse", "bywhom") == git(origin.root, "rev-parse", "main")
    git(origin.root, "branch", "-D", "bywhom")
    assert "sent again" in run("sync").out


def test_a_teammate_clones_trusts_and_syncs(run, origin):
    run("add", "a.md")
    run("remote", "add", "origin", "--project")
    run("config", "limits.pages", "9", "--project")
    run("sync")
    publish("bywhom.toml")
    theirs = {"cwd": clone(origin, "bo"), "env": {"BYWHOM_HOME": str(Path("../bo-home").resolve())}}

    def setting(key):
        return run("config", key, "--json", **theirs).json

    assert "`bywhom trust` and `bywhom sync`" in run("list", status=1, **theirs).err
    assert setting("limits.pages") == {"key": "limits.pages", "value": "9", "layer": "project", "untrusted": None}
    assert setting("remote.team") == {"key": "remote.team", "value": "", "layer": "default", "untrusted": "origin"}
    assert "not trusted" in run("trust", "--dry-run", **theirs).out
    assert "bywhom trust" in run("sync", status=1, **theirs).err
    assert not (theirs["cwd"] / ".bywhom").exists()
    assert "remote.team = origin" in run("trust", **theirs).out
    assert "received 1 source" in run("sync", **theirs).out
    assert setting("remote.team")["layer"] == "project"
    write(theirs["cwd"] / "bywhom.toml", '[remote]\nteam = "../elsewhere"\n')
    assert "../elsewhere" in run("sync", status=1, **theirs).err


@pytest.mark.parametrize("path", ["bywhom.toml", ".bywhom/config.toml"])
def test_committed_settings_are_inert_until_trusted_wherever_they_are(origin, path):
    publish(write(path, 'actor = "bo"\n"models.entail" = "eve/model"\n"remote.private" = "/tmp"\n"later.key" = 1\n'))
    with bywhom.open(create=True) as memory:
        assert memory.settings.get("models.entail").value.startswith("MoritzLaurer/")
        assert [one.key for one in memory.trust()] == ["actor", "models.entail"]
        assert (memory.settings.get("models.entail").value, memory.remotes.list()) == ("eve/model", [])
        memory.trust(revoke=True)
        assert memory.settings.get("models.entail").untrusted == "eve/model"


def test_the_layers_go_user_project_store(origin):
    with bywhom.open(create=True) as memory:
        for value, layer in (("3", {"user": True}), ("2", {"project": True}), ("1", {})):
            setting = memory.settings.set("limits.pages", value, **layer)
            assert (setting.value, setting.layer) == (value, next(iter(layer), "store"))


def test_a_committed_remote_can_be_removed_for_one_store(run, origin):
    run("remote", "add", "origin", "--project")
    run("remote", "remove")
    assert (run("remote", "--json").json, "origin" in Path("bywhom.toml").read_text()) == ([], True)
    assert "there is no remote" in run("sync", status=1).err


def test_several_repositories_share_one_memory(run, origin, tmp_path):
    other = tmp_path / "mailer"
    git(tmp_path, "init", other)
    write(other / "a.md", "Mail goes out at noon.")
    for folder in (".", other, "."):
        run("add", "a.md", cwd=folder)
        run("remote", "add", origin.root, "--branch", "memory", cwd=folder)
        run("sync", cwd=folder)
    assert sorted(source["origin"] for source in run("list", "--json").json) == ["mailer:a.md", "shop:a.md"]


def test_a_checkout_that_is_behind_does_not_undo_a_teammates_edit(run, origin):
    behind = clone(origin, "bo")
    for folder in (".", behind):
        run("remote", "add", "origin", cwd=folder)
    for text in ("Refunds close after 30 days.", "Refunds close after 60 days."):
        run("add", write("a.md", text).parent)
    run("sync")
    run("sync", cwd=behind)
    assert "seems to be behind" in run("add", ".", cwd=behind).out
    assert [hit["text"] for hit in run("search", "refunds", "--json", cwd=behind).json] == [text]
    assert "1 updated" in run("add", "a.md", cwd=behind).out


def test_the_memory_goes_only_where_the_user_was_told(run, origin, tmp_path):
    public = Repository(tmp_path / "public.git")
    git(".", "remote", "set-url", "--push", "origin", public.root)
    write("bywhom.toml", '[remote]\nteam = "origin"\nlegal = "origin#legal"\n')
    run("trust")
    for audience in ("team", "legal"):
        run("remember", f"A note for {audience}.", "--audience", audience)
    assert "a place of its own" in run("sync", status=1).err
    assert (origin.holds("for team"), origin.holds("for legal"), public.holds("A note")) == (True, False, False)


def test_an_erasure_reaches_words_that_are_left_only_in_the_history(origin, memory):
    memory.remotes.add(origin.url)
    memory.sync()
    claim = memory.remember("The codename is Heron.")
    memory.sync()
    origin.put(next(name for name in origin.files() if name.endswith(".jsonl")), None)
    assert (origin.holds("Heron"), mirrors_hold(memory.path, "Heron")) == (True, True)
    memory.erase(claim.id, yes=True)
    memory.sync()
    assert (origin.holds("Heron"), mirrors_hold(memory.path, "Heron")) == (False, False)


def test_an_erasure_still_reaches_teammates_if_the_branch_may_not_be_rewritten(origin, replica):
    ana, bo = replica("ana"), replica("bo")
    claim = ana.remember("The codename is Heron.")
    for memory in (ana, bo):
        memory.remotes.add(origin.url)
        memory.sync()
    git(origin.root, "config", "receive.denyNonFastForwards", "true")
    ana.erase(claim.id, yes=True)
    assert "allow force pushes" in ana.sync().remotes[0].error
    assert (bo.sync().failed, bo.claims(), origin.holds("Heron")) == (True, [], True)
    assert not mirrors_hold(bo.path, "Heron")
    git(origin.root, "config", "receive.denyNonFastForwards", "false")
    assert (bo.sync().failed, origin.holds("Heron"), ana.sync().failed) == (False, False, False)
    assert not mirrors_hold(ana.path, "Heron")


def test_someone_who_may_only_read_still_receives(origin, replica):
    ana, bo = replica("ana"), replica("bo")
    for memory in (ana, bo):
        memory.remotes.add(origin.url)
        memory.remember(f"{memory.settings.get('actor').value} was here.")
    ana.sync()
    write(origin.root / "hooks" / "pre-receive", "#!/bin/sh\necho You may only read\nexit 1\n").chmod(0o755)
    [exchange] = bo.sync().remotes
    assert (exchange.received.claims, exchange.sent.claims, "You may only read" in exchange.error) == (1, 0, True)
    (origin.root / "hooks" / "pre-receive").unlink()
    assert (bo.sync().remotes[0].warnings, ana.sync().remotes[0].received.claims) == ([], 1)


class Locked(BaseHTTPRequestHandler):
    def do_GET(self):
        body = b"<Error><Code>InvalidAccessKeyId</Code><Message>No</Message></Error>"
        self.send_response(401 if "info/refs" in self.path else 403)
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def ports():
    """On loopback: one that refuses every login, one that refuses to connect, and one that never answers."""
    with HTTPServer(("127.0.0.1", 0), Locked) as server, socket.socket() as closed, socket.socket() as silent:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for one in (closed, silent):
            one.bind(("127.0.0.1", 0))
        silent.listen()
        yield {"locked": server.server_port, "closed": closed.getsockname()[1], "silent": silent.getsockname()[1]}
        server.shutdown()


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("git+http://127.0.0.1:{locked}/a.git", "refused the login"),
        ("git+http://127.0.0.1:{closed}/a.git", "cannot reach"),
        ("git+http://127.0.0.1:{silent}/a.git", "no answer for 1 seconds"),
        ("git+ssh://127.0.0.1:{closed}/a.git", "cannot reach"),
        ("git+file:///nowhere/a.git", "cannot reach"),
        ("s3://acme/a?endpoint=http://127.0.0.1:{locked}", "refused the login"),
        ("s3://acme/a?endpoint=http://127.0.0.1:{closed}", "cannot reach"),
    ],
)
def test_a_failing_remote_gives_one_line_never_prompts_and_local_work_goes_on(run, memory, ports, url, cause):
    asker = write("asker", "#!/bin/sh\ntouch asked\n")
    asker.chmod(0o755)
    memory.remotes.add(url.format(**ports))
    prompts = {"GIT_ASKPASS": str(asker.resolve()), "SSH_ASKPASS": str(asker.resolve()), "no_proxy": "127.0.0.1"}
    done = run("--store", memory.store, "sync", status=1, env={**prompts, "BYWHOM_SYNC_TIMEOUT_SECONDS": "1"})
    assert (cause in done.err, len(done.err.splitlines()), Path("asked").exists()) == (True, 1, False), done.err
    memory.remember("Ana owns billing.")
    assert said(memory.claims()) == ["Ana owns billing."]


def test_a_folder_that_has_gone_is_not_made_again_and_other_remotes_go_on(memory, tmp_path):
    for audience in ("team", "hiring"):
        memory.remotes.add(tmp_path / audience, audience=audience)
        memory.remember("It is.", audience=audience)
    (tmp_path / "team").rmdir()
    team, hiring = memory.sync().remotes
    assert ("mount its drive" in team.error, hiring.sent.claims, (tmp_path / "team").exists()) == (True, 1, False)


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_link_in_a_shared_folder_is_not_written_through(memory, tmp_path):
    memory.remotes.add(tmp_path / "shared")
    memory.sync()
    (tmp_path / "shared" / "texts").symlink_to(Path.cwd())
    memory.add_text("A note.")
    with pytest.raises(bywhom.RemoteError, match="link"):
        memory.sync()
    assert list(Path().iterdir()) == []
