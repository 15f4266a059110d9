import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import samples
from support.helpers import git, write

from bywhom.base.text.secrets import mask
from bywhom.core.ingest.masking import masked_document
from bywhom.readers import read_text

VALUE = "made-up-9f3k"
LINE = f"export DB_PASSWORD={VALUE}"
# Built here, so that no scanner takes this file for a leak.
RANDOM = "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0iL2oR4uX6z"
KEY = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{RANDOM}\n{RANDOM}"


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        *(
            ("Use {} for now.", prefix + RANDOM)
            for prefix in ("sk-", "sk-ant-api03-", "ghp_", "xoxb-", "AIza", "hf_", "sk_live_")
        ),
        ("id {}", "AKIA" + RANDOM[:16].upper()),
        ("{}.", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
        ("{}\nThat is all.", KEY),
        ("{}\nDone.", KEY + "\n-----END RSA PRIVATE KEY-----"),
        ("postgres://app:{}@db.example/shop", "p@ss:w0rd"),
        ("https://example.com/x?access_token={}&page=2", RANDOM),
        ("curl -H 'Authorization: Bearer {}' x", RANDOM),
        ("DB_PASSWORD={} ./run", "letters"),
        ("PGPASSWORD='{}' psql", "two words"),
        ('{{"password": "{}", "user": "ana"}}', "hunter"),
        ("  password: {}\n  user: ana", "hunter"),
        ("**Password:** {}", VALUE),
        ("The wifi password is {}.", "otter4ever"),
        ("aws_secret_access_key = {}", f"{RANDOM}/+x"),
        ("Server=db;Pwd={};Port=1", VALUE),
        ("login --password {} now", VALUE),
        ("<password>{}</password>", "hunter"),
        ("clientSecret: '{}'", RANDOM),
        ("- name: DB_PASSWORD\n  value: {}", VALUE),
        ("define('DB_PASSWORD', '{}');", VALUE),
        ('<add key="ApiKey" value="{}"/>', VALUE),
        ("ENV API_KEY {}", VALUE),
        ("CREATE USER a WITH PASSWORD '{}';", "hunter"),
        ("| password | {} |", VALUE),
        ("docker login -u bo -p {}", VALUE),
        ("sshpass -p {} ssh host", VALUE),
        ("Cookie: session={}", RANDOM),
        ("machine example.com login bo password {}", "hunter"),
        ("requirepass {}", "hunter"),
    ],
)
def test_secrets_are_masked_and_their_surroundings_kept(form, secret):
    assert mask(form.format(secret)) == mask(mask(form.format(secret))) == form.format("[masked]")


@pytest.mark.parametrize(
    "text",
    [
        "The password is required, and a token is valid for 30 days.",
        "Password: at least 12 characters",
        "def login(password: str, token=None): return check(password=password)",
        'password = os.environ["DB_PASSWORD"]',
        "DB_PASSWORD=${VAULT_VALUE} API_KEY=<your key> max_tokens=4096",
        "token = lexer.next()",
        "See the task-management-and-planning-2024 page, at commit 4f2a9c1e8b7d6a5f4e3d2c1b0a9f8e7d6c5b4a39.",
        "https://example.com:8080/a@b and git@example.com:acme/shop.git",
        "Bearer authentication-scheme-names",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


WAYS = {
    "file": lambda m: m.add(write("a.md", f"# {LINE}\n\nDate: {LINE}\n\nRun it.\r\n")),
    "pdf": lambda m: m.add(write("a.pdf", samples.pdf(LINE))),
    "script": lambda m: m.add(write("a.html", f"<p>Hello</p><script>{LINE}</script>".encode("utf-16"))),
    "sheet": lambda m: m.add(write("a.csv", f"User,Password,Role\nana,{VALUE},admin\n")),
    "text": lambda m: m.add_text(LINE),
    "labels": lambda m: m.add_text(
        "Hi", title=LINE, author=LINE, origin=f"db://a:{VALUE}@h", fields={"password": VALUE}
    ),
    "stream": lambda m: m.add_stream(write("a", LINE).open("rb")),
    "chat": lambda m: m.add_conversation([{"text": LINE}, {"text": "Thanks"}], title=LINE),
    "transcript": lambda m: m.add(
        write("a.jsonl", samples.lines({"type": "user", "sessionId": "s", "message": {"content": LINE}}))
    ),
    "commit": lambda m: (git(".", "init"), git(".", "commit", "--allow-empty", "-m", LINE), m.add_commits()),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_secret_reaches_no_file_and_no_log_by_any_way_in(memory, caplog, way):
    WAYS[way](memory)
    stored = b"".join(path.read_bytes() for path in memory.path.rglob("*") if path.is_file())
    assert memory.status().sources == 1
    assert b"9f3k" not in stored.replace(b"\0", b"")
    assert "9f3k" not in caplog.text
    assert not (memory.path / "originals").exists()


def test_the_report_says_how_many(run):
    assert "Masked 2 secrets." in run("add", write("a.md", f"{LINE}\n\nThe key is ghp_{RANDOM}.")).out
    assert run("add", "a.md").out == "1 unchanged.\n"


@given(
    st.lists(
        st.sampled_from(["# Title", "## Part", "Plain words. " * 40, LINE, f"{KEY}\n{f'{RANDOM} ' * 60}."]), min_size=1
    )
)
def test_passages_still_cover_the_text_once_it_is_masked(parts):
    before = read_text("\n\n".join(parts))
    after = masked_document(before)[0]

    def words(document):
        return " ".join(document.text[s.start : s.end] for s in document.sections)

    assert words(after).count("Plain words.") == words(before).count("Plain words.")
    assert after.sections
    assert all(0 <= section.start < section.end <= len(after.text) for section in after.sections)
    assert RANDOM not in after.text
