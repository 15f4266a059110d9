"""What is particular to Google Drive: folders, the feed of changes, exports and lasting credentials."""

import io
import json
import logging
import socket

import pptx
import pytest
import xlsxwriter
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from support.helpers import holding, write
from support.office import cell, paragraph, run, table, word
from support.pulls import pull
from support.services import TOKEN, Reply
from support.services.drive import GOOGLE, USER, Service, error

import bywhom
from bywhom.connectors import TryLater
from bywhom.connectors.drive import Drive
from bywhom.connectors.drive.files import File, id_in

ID, ACCOUNT = "1Zq-x_000002kT4mWv8RbN2cYhLp0sGdE", "reader@made-up.iam.gserviceaccount.com"
NO_COPIES = {"downloadRestrictions": {"effectiveDownloadRestrictionWithContext": {"restrictedForReaders": True}}}


@pytest.fixture
def drive(monkeypatch):
    """Any host but the stand-in's is refused, and fails the test."""
    hosts, look_up = set(), socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        hosts.add(host)
        assert host == "127.0.0.1"
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    with Service() as service:
        yield service
    assert hosts <= {"127.0.0.1"}


@pytest.fixture(scope="module")
def private_key():
    return rsa.generate_private_key(65537, 2048)


@pytest.fixture
def key(drive, private_key):
    drive.public_key = private_key.public_key()
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return {
        "type": "service_account",
        "client_email": ACCOUNT,
        "private_key_id": "made-up",
        "private_key": private_key.private_bytes(*form).decode(),
        "token_uri": f"{drive.url}/token",
    }


def titles(memory):
    """Those that are stored after a plain pull."""
    assert pull(memory).error is None
    return {source.title for source in memory.sources()}


def note(drive, name, parent=None, **marks):
    return drive.post(f"{name} opens at nine.", name=name, parent=parent or drive.top, **marks)


def asked(drive, path):
    return [request for request in drive.requests if request.path.endswith(path)]


def downloads(drive):
    return [request for request in drive.requests if request.query.get("alt") == "media"]


@pytest.mark.parametrize(
    "typed",
    [
        ID,
        f"https://drive.google.com/drive/u/1/folders/{ID}?usp=drive_link",
        f"https://drive.google.com/file/d/{ID}/view",
        f"https://drive.google.com/open?usp=sharing&id={ID}",
        f"https://docs.google.com/a/example.com/spreadsheets/d/{ID}/edit#gid=0",
    ],
)
def test_a_place_is_a_link_or_an_id(typed):
    assert id_in(typed) == ID


def test_what_cannot_be_pulled_is_refused_when_connecting(memory, drive):
    for place in ("Team notes", "https://drive.google.com/drive/my-drive", f"{ID}' or name contains '"):
        with pytest.raises(bywhom.InvalidInput, match="not the link or the id"):
            drive.connect(memory, place=place)
    with pytest.raises(bywhom.InvalidInput, match="shortcut"):
        drive.connect(memory, place=note(drive, "Link", type=f"{GOOGLE}shortcut").id)
    with pytest.raises(bywhom.NotFound, match="trash"):
        drive.connect(memory, place=drive.folder("Old", drive.top, trashed=True).id)
    with pytest.raises(bywhom.NotFound, match="limited access"):
        drive.connect(memory, place=drive.folder("Pay", drive.top, limited=True, closed=True).id)
    with pytest.raises(bywhom.NotFound, match="Recruitment"):
        drive.connect(memory, include=["Recruitment"])


def test_files_that_move_in_and_out_are_followed_without_listing_again(memory, drive):
    drive.page_size, deep = 2, drive.folder("Deep", drive.folder("Middle", drive.top))
    leaving, coming = note(drive, "Leaving", deep), note(drive, "Coming", drive.my_drive)
    binned = note(drive, "Binned")
    drive.connect(memory)
    assert titles(memory) == {"Leaving", "Binned"}
    drive.change(leaving, parent=drive.my_drive)
    drive.change(coming, parent=deep, name="Renamed")
    drive.change(binned, trashed=True)
    drive.change(drive.folder("Elsewhere", drive.my_drive), trashed=True)
    drive.change(note(drive, "Private", drive.my_drive), deleted=True)
    drive.requests.clear()
    assert titles(memory) == {"Renamed"}
    assert asked(drive, "/files") == []


@pytest.mark.parametrize("mark", ["parent", "trashed", "deleted", "limited", "closed"])
def test_a_folder_takes_its_files_with_it_and_brings_them_back(memory, drive, mark):
    folder = drive.folder("Depots", drive.top)
    note(drive, "Inner", drive.folder("North", folder))
    note(drive, "Stays")
    drive.connect(memory)
    assert titles(memory) == {"Inner", "Stays"}
    before = getattr(folder, mark)
    drive.change(folder, **{mark: drive.my_drive if mark == "parent" else True})
    assert titles(memory) == {"Stays"}
    drive.change(folder, **{mark: before})
    assert titles(memory) == {"Inner", "Stays"}


def test_what_changes_during_the_first_listing_is_not_missed(memory, drive):
    drive.page_size, first = 1, note(drive, "First")
    note(drive, "Second")
    drive.connect(memory)
    drive.before_reply = lambda request: drive.change(first, name="Edited") if "pageToken" in request.query else None
    assert titles(memory) == {"First", "Second"}
    drive.before_reply = lambda request: None
    assert titles(memory) == {"Edited", "Second"}


def test_refused_page_tokens_lose_nothing_and_download_nothing_twice(memory, drive):
    def expire_once(request):
        if "pageToken" in request.query:
            drive.epoch = 1

    drive.page_size, drive.before_reply = 1, expire_once
    first, _ = note(drive, "First"), note(drive, "Second")
    drive.connect(memory)
    assert titles(memory) == {"First", "Second"}
    drive.change(first, deleted=True)
    assert titles(memory) == {"Second"}
    assert (len(asked(drive, "/startPageToken")), len(downloads(drive))) == (2, 2)


def test_page_tokens_that_are_always_refused_end_the_pull(memory, drive):
    drive.page_size, _ = 1, [note(drive, "First"), note(drive, "Second")]
    drive.connect(memory)
    drive.before_reply = lambda request: error(400, "invalid") if "pageToken" in request.query else None
    assert "400 invalid" in pull(memory).error


@pytest.mark.parametrize(("mark", "full"), [("deleted", False), ("closed", False), ("deleted", True)])
def test_losing_the_whole_place_during_a_pull_retires_nothing(memory, drive, mark, full):
    file = note(drive, "Kept")
    drive.connect(memory)
    pull(memory)

    def lose_it(request):
        if request.path.endswith(("/changes", "/files")):
            setattr(drive.top, mark, True)
            drive.change(file)

    drive.before_reply = lose_it
    for _ in range(2):
        assert "share" in pull(memory, full=full).error
    assert len(memory.sources()) == 1


def test_one_file_can_be_the_place_and_trashing_it_retires_it(memory, drive):
    file = note(drive, "Only", extra=NO_COPIES)
    assert drive.connect(memory, place=drive.link(file)).title == "Only"
    assert titles(memory) == {"Only"}
    note(drive, "Other")
    drive.change(file, name="Edited")
    assert titles(memory) == {"Edited"}
    drive.change(file, trashed=True)
    assert titles(memory) == set()


def test_a_shared_drive_has_its_own_name_and_feed(memory, drive):
    shared = drive.folder("Operations", None, is_drive=True)
    first = note(drive, "First", shared)
    assert drive.connect(memory, place=shared.id).title == "Operations"
    assert titles(memory) == {"First"}
    drive.change(shared, name="Ops")
    note(drive, "Second", shared)
    drive.change(first, parent=drive.my_drive)
    assert titles(memory) == {"Second"}


@pytest.mark.parametrize("is_member", [True, False])
def test_a_place_that_moves_to_a_shared_drive_is_still_followed(memory, drive, is_member):
    drive.is_member = is_member
    drive.connect(memory)
    pull(memory)
    drive.change(drive.top, parent=drive.folder("Operations", None, is_drive=True))
    pull(memory)
    note(drive, "Later")
    assert titles(memory) == {"Later"}


def test_naming_something_lifts_no_restriction_within_it(memory, drive):
    people = drive.folder("People", drive.top, limited=True)
    cases = drive.folder("Cases", people, limited=True)
    drive.folder("Shut", drive.top, limited=True, closed=True)
    note(drive, "Pay", drive.folder("Bands", people))
    case, locked = note(drive, "Case", cases), note(drive, "Locked", people, extra=NO_COPIES)
    note(drive, "Older", extra={"copyRequiresWriterPermission": True})
    drive.connect(memory)
    assert (pull(memory).restricted, downloads(drive)) == (5, [])
    for named, taken in [([people], {"Pay"}), ([case, locked], {"Case", "Locked"}), ([drive.top], {"Older"})]:
        drive.connect(memory, include=[one.id for one in named])
        assert titles(memory) == taken


def test_a_named_file_that_cannot_be_downloaded_says_so(memory, drive):
    file = note(drive, "Locked", extra={"capabilities": {"canDownload": False}})
    drive.connect(memory)
    assert pull(memory).restricted == 1
    drive.connect(memory, include=[file.id])
    assert "does not let" in pull(memory).problems[0].reason


def test_docs_sheets_and_slides_are_read_as_their_readers_see_them(memory, drive):
    policy = paragraph(run("Refunds close after ") + run("60", "<w:strike/>") + run("30 days."))
    document = word(policy, table(cell("Depot") + cell("Opens"), cell("Leeds") + cell("nine")))
    with xlsxwriter.Workbook(sheets := io.BytesIO()) as book:
        for name, row in {"North": ["York", "vans"], "South": ["Hove", "bikes"]}.items():
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["Depot", "Fleet"])
            sheet.write_row(1, 0, row)
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Bristol opens in May"
    deck.save(slides := io.BytesIO())
    contents = {"document": document, "spreadsheet": sheets.getvalue(), "presentation": slides.getvalue()}
    for kind, content in contents.items():
        note(drive, f"Our {kind} v1.2", type=GOOGLE + kind, content=content)
    drive.connect(memory)
    assert titles(memory) == {f"Our {kind} v1.2" for kind in contents}
    for words in ("after 30 days", "Leeds", "Hove", "Bristol opens"):
        assert any(words in hit.text for hit in memory.search(words))


@pytest.mark.parametrize(
    ("name", "kind", "expected"),
    [
        ("Plan v1.2", "application/pdf", "Plan v1.2"),
        ("Depots", "text/csv", "Depots.csv"),
        ("Standup", "video/x-made-up", None),
        ("backup", "application/octet-stream", None),
        ("package-lock.json", "application/json", None),
        (".env", "text/plain", None),
    ],
)
def test_a_file_is_wanted_by_its_name_or_its_type(name, kind, expected):
    assert File(ID, name, kind).name_to_read_by == expected


def test_shortcuts_and_files_that_are_unwanted_or_too_large_are_not_downloaded(memory, drive, monkeypatch):
    monkeypatch.setenv("BYWHOM_LIMITS_FILE_MB", "2")
    target = note(drive, "Private", drive.my_drive)
    note(drive, "Link.md", type=f"{GOOGLE}shortcut", extra={"shortcutDetails": {"targetId": target.id}})
    note(drive, "Standup.mp4", type="video/mp4")
    note(drive, "Large.md", extra={"size": "2000001"})
    drive.connect(memory)
    with bywhom.open(memory.store) as limited:
        report = pull(limited)
    assert (report.skipped, downloads(drive)) == (2, [])
    assert "limit of 2 MB" in report.problems[0].reason


def test_an_export_that_google_finds_too_large_says_what_to_do(memory, drive):
    note(drive, "Deck", type=f"{GOOGLE}presentation", content=bytes(10_000_001))
    drive.connect(memory)
    assert "10 MB; download it" in pull(memory).problems[0].reason


def test_a_rate_limit_that_names_no_time_is_waited_for_longer_each_time(drive):
    connector, waits = Drive(drive.place, TOKEN, drive.url, []), []
    drive.before_reply = lambda request: error(403, "userRateLimitExceeded")
    for _ in range(3):
        with pytest.raises(TryLater) as caught:
            connector.test()
        waits.append(caught.value.seconds)
    connector.close()
    assert waits == [1, 2, 4]


@pytest.mark.parametrize(("reason", "words"), [("insufficientPermissions", "scope"), ("accessNotConfigured", "enable")])
def test_a_token_that_is_set_up_wrongly_says_how(memory, drive, reason, words):
    drive.before_reply = lambda request: error(403, reason)
    with pytest.raises(bywhom.NotAllowed, match=words):
        drive.connect(memory)


@pytest.mark.parametrize("is_key", [True, False])
@pytest.mark.parametrize("is_path", [True, False])
def test_lasting_credentials_are_renewed_and_kept_nowhere(memory, drive, key, tmp_path, caplog, is_key, is_path):
    caplog.set_level(logging.DEBUG)
    given = json.dumps(key if is_key else {**USER, "token_uri": key["token_uri"]}, indent=1)
    note(drive, "Kept")
    drive.connect(memory, token=str(write(tmp_path / "key", given)) if is_path else given)
    assert len(asked(drive, "/token")) == 1
    drive.token_seconds = 1
    assert titles(memory) == {"Kept"}
    assert len(asked(drive, "/token")) > 3
    drive.revoked = True
    assert "token was revoked" in pull(memory).error
    for secret in (key["private_key"].splitlines()[3], USER["refresh_token"], USER["client_secret"], TOKEN):
        assert holding(memory, secret) == []
        assert secret not in caplog.text


def test_a_missing_place_names_the_account_to_share_it_with(memory, drive, key):
    with pytest.raises(bywhom.NotFound, match=ACCOUNT):
        drive.connect(memory, place=drive.missing_place, token=json.dumps(key))


def test_bad_credentials_are_refused_unsent_and_unquoted(memory, drive, key, tmp_path):
    pem, whole = key["private_key"], json.dumps(key)
    federated = {"type": "external_account", "token_uri": key["token_uri"], "credential_source": {"url": drive.url}}
    others = [{**key, "private_key": pem[:300] + pem[400:]}, {**key, "token_uri": "http://token.invalid"}, federated]
    for token in (
        whole[:-40],
        pem,
        "key.json",
        str(tmp_path),
        str(write(tmp_path / "a", "[]")),
        *map(json.dumps, others),
    ):
        with pytest.raises(bywhom.NotAllowed, match="token") as caught:
            drive.connect(memory, token=token)
        assert pem.splitlines()[2] not in str(caught.value)
    assert drive.requests == []


def test_a_token_endpoint_that_is_down_is_not_a_revoked_token(memory, drive, key):
    drive.before_reply = lambda request: Reply(b"", 503)
    with pytest.raises(TryLater):
        drive.connect(memory, token=json.dumps(key))


def test_no_redirect_is_followed(memory, drive, key):
    with Service() as other:
        drive.before_reply = lambda request: Reply(b"", 308, {"Location": other.url + request.path})
        for token in (TOKEN, json.dumps(key)):
            with pytest.raises(bywhom.BywhomError):
                drive.connect(memory, token=token)
        assert other.requests == []
