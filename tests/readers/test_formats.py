import os
import sys
from email.message import EmailMessage

import pytest
from support import samples
from support.helpers import texts, write
from support.samples import SENTENCE, saved, zipped

import bywhom


def mail(subject="Ferries", body=f"{SENTENCE}.", **attached):
    message = EmailMessage()
    message["From"], message["Subject"], message["Date"] = "Ana <ana@example.com>", subject, "2 Mar 2026 10:00 +0000"
    message.set_content(body, charset="iso-8859-1")
    for name, content in attached.items():
        message.add_attachment(content, "application", "octet-stream", filename=name.replace("_", "."))
    return message.as_bytes()


PAGE = """<!doctype html><title>Site</title><nav>Home, Login</nav><script>var tracking</script>
<main><h1>Ferries</h1><h2 id="menu">Timetable</h2><p>The ferry <b>leaves</b> at&nbsp;dawn.<p hidden>Draft.</main>
<footer>Cookies</footer>"""
CALENDAR = (
    "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nSUMMARY:Ferries\r\nDTSTART:20260302T060000Z\r\n"
    "DESCRIPTION:The ferry leaves a\r\n t dawn\\, sharp.\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
)
FILES = {
    "a.pdf": (lambda: samples.pdf("Welcome.", f"{SENTENCE}."), "page 2"),
    "a.docx": (samples.word, "Timetable, paragraph 3"),
    "a.pptx": (samples.slides, "slide 2"),
    "a.odt": (samples.odt, "Timetable, paragraph 3"),
    "a.epub": (samples.epub, "Timetable, paragraph 5"),
    "a.html": (lambda: PAGE, "Timetable, paragraph 3"),
    "a.eml": (lambda: b"MIME-Version: 1.0\n" + mail(), "body"),
    "a.msg": (samples.outlook, "body"),
    "a.ics": (lambda: CALENDAR, "Ferries, 2026-03-02"),
    "a.vtt": (lambda: "WEBVTT\n\n01:02.000 --> 01:04.000\n<v Ana>The ferry leaves\nat dawn.</v>\n", "00:01:02"),
    "a.srt": (lambda: "1\n01:00:02,000 --> 01:00:04,000\nAna: The ferry leaves at dawn.\n", "01:00:02"),
    "a.json": (lambda: f'[{{"note": "Welcome"}}, {{"note": "{SENTENCE}"}}]', "$[1]"),
    "a.rst": (lambda: f"=======\nFerries\n=======\n\nTimetable\n---------\n\n{SENTENCE}.\n", "Timetable, line 8"),
    "a.py": (lambda: f"import os\n\n\ndef timetable():\n    # {SENTENCE}.\n    return 6\n", "timetable, lines 4-6"),
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_is_read_and_cited_by_its_own_places(memory, name):
    make, place = FILES[name]
    report = memory.add(write(name, make()))
    assert (len(report.added), report.warnings) == (1, [])
    hit = memory.search("dawn")[0]
    assert (SENTENCE in hit.text, hit.locator) == (True, place)
    assert memory.add(name).unchanged == 1


@pytest.mark.parametrize("name", sorted(set(FILES) - {"a.rst", "a.py"}))
def test_a_format_is_known_by_its_content(memory, name):
    memory.add(write("download", FILES[name][0]()))
    assert memory.search("dawn")[0].locator == FILES[name][1]


def test_what_a_reader_does_not_see_is_left_out_and_notes_are_kept(memory):
    memory.add(*(write(name, FILES[name][0]()) for name in ("a.html", "a.odt", "a.docx", "a.pptx")))
    assert memory.search("login tracking cookies draft dusk") == []
    assert "Not in winter." in memory.search("winter")[0].text
    assert "| Gannet | 30 | 7.25 |" in memory.search("Gannet")[0].text
    assert memory.search("tides")[0].locator == "slide 2, notes"


def test_mail_has_its_subject_sender_and_date(memory):
    for source in memory.add(write("a.eml", mail()), write("a.msg", samples.outlook())).added:
        assert (source.title, source.author[:3], source.date) == ("Ferries", "Ana", "2026-03-02T10:00:00+00:00")


def test_a_growing_mailbox_gains_its_new_messages_and_their_attachments(memory):
    postmark = b"From ana@example.com Mon Mar  2 10:00:00 2026\n"
    first = postmark + mail("Crème", "From now on, crème is free.") + b"\n"
    memory.add(write("in.mbox", first))
    report = memory.add(write("in.mbox", first + postmark + mail("Fares", fares_pdf=samples.pdf("Fares rise in May."))))
    assert ([source.title for source in report.added], report.unchanged) == (["Fares", "fares"], 1)
    assert "From now on, crème is free." in texts(memory.search("free"))
    assert memory.search("rise")[0].source.origin.endswith("/fares.pdf")


def test_a_vault_keeps_its_front_matter_and_links(memory):
    note = (
        "---\ntype: Policy\ntags: [fleet]\nstatus: deprecated\n---\nSee [[Boats|the boats]] and [fares](/fares.md).\n"
    )
    write("vault/.obsidian/app.json", "{}")
    (source,) = memory.add(write("vault/Policy.md", note).parent).added
    assert (memory.show(source.id).text, source.status) == (note, "deprecated")


def test_a_statement_can_be_checked_against_any_file():
    verdict = bywhom.check("The ferry leaves at 9.", write("a.docx", samples.word()))
    assert verdict.quotes[0].startswith(SENTENCE)


def test_standard_input_may_be_any_format(run):
    run("add", "-", "--title", "Piped", stdin=FILES["a.pdf"][0]())
    assert [(hit["source"]["title"], hit["locator"]) for hit in run("search", "dawn", "--json").json] == [
        ("Piped", "page 2")
    ]


def test_scans_and_pictures_are_read_and_marked(memory):
    scans = {"a.pdf": samples.pdf(samples.picture()), "a.png": saved(lambda to: samples.picture().save(to, "PNG"))}
    scans["a.jpg"] = saved(lambda to: samples.picture().save(to, "JPEG"))
    assert len(memory.add(*(write(name, content) for name, content in scans.items())).added) == 3
    origins = sorted(source.origin for source in memory.sources())
    found = [hit.locator for origin in origins for hit in memory.search("dawn", origin=origin)]
    assert found == ["machine-read", "page 1, machine-read", "machine-read"]


def test_without_ocr_a_scan_says_how_to_get_it(run):
    env = {
        "PYTHONPATH": str(
            write("without/sitecustomize.py", "import sys; sys.modules['rapidocr'] = None").parent.absolute()
        )
    }
    assert (
        'pip install "bywhom[ocr]"' in run("add", write("a.pdf", samples.pdf(samples.picture())), env=env, status=1).err
    )
    assert "page 2 was not read" in run("add", write("b.pdf", samples.pdf("Hello.", samples.picture())), env=env).err


def test_bad_files_are_named_with_their_cause_and_the_rest_land(run):
    bad = {
        "locked.pdf": (samples.pdf("Hi.", password="x"), "encrypted"),
        "locked.docx": (samples.compound({"EncryptedPackage": b"x"}), "encrypted"),
        "locked.odt": (zipped({"META-INF/manifest.xml": "<encryption-data/>", "mimetype": "text"}), "encrypted"),
        "cut.pdf": (samples.pdf("Hi.")[:300], "cut short"),
        "cut.xlsx": (samples.xlsx(samples.ROWS)[:900], "cut short"),
        "hollow.docx": (zipped({"[Content_Types].xml": "<a/>", "word/document.xml": "<a"}), "damaged"),
        "error.pdf": ("<html>Not found</html>", "misnamed"),
        "open.csv": ('a,b\n1,"two\n3,4\n', "never closed"),
    }
    for name, (content, _) in bad.items():
        write(f"in/{name}", content)
    write("in/z.docx", samples.word())
    done = run("add", "in", "--json", status=1)
    reasons = {os.path.basename(problem["path"]): problem["reason"] for problem in done.json["failed"]}  # noqa: PTH119
    assert {name: cause in reasons[name] for name, (_, cause) in bad.items()} == dict.fromkeys(bad, True)
    assert (len(done.json["added"]), len(done.err.splitlines())) == (1, len(bad) + 1)


@pytest.mark.parametrize(
    ("setting", "name", "make"),
    [
        ("pages", "a.pdf", lambda: samples.pdf("One.", "Two.")),
        ("inflated_mb", "a.zip", lambda: zipped({"a.txt": "word " * 300_000})),
        ("inflated_mb", "a.zip", lambda: zipped({f"{n}.zip": zipped({"a.txt": "word " * 90_000}) for n in range(3)})),
    ],
)
def test_past_a_limit_the_refusal_names_the_setting(memory, setting, name, make):
    memory.settings.set(f"limits.{setting}", "1")
    with pytest.raises(bywhom.InvalidInput, match=f"{name}: .*limits.{setting}"):
        memory.add(write(name, make()))


def test_archives_nest_only_so_deep(memory):
    content = zipped({"deep.md": "At the bottom."})
    for level in range(3):
        content = zipped({"in.zip": content, f"{level}.md": f"Level {level}."})
    report = memory.add(write("a.zip", content))
    assert len(report.added) == 3
    assert ["limits.nesting" in problem.reason for problem in report.failed] == [True]


PLUGIN = """
import os, time
def read(content):
    faults = {b"hang": lambda: time.sleep(60), b"swell": lambda: "x" * 10**9, b"crash": os.abort}
    faults[b"raise"] = lambda: 1 / 0
    return faults.get(content, lambda: print("noise") or content.decode()[::-1])()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
def test_a_plugged_in_reader_is_used_and_held_to_the_caps(run):
    write("site/backwards.py", PLUGIN)
    write("site/backwards-1.dist-info/METADATA", "Name: backwards\nVersion: 1\n")
    site = write("site/backwards-1.dist-info/entry_points.txt", "[bywhom.readers]\nrev = backwards:read\n").parents[1]
    for word in ("crash", "hang", "raise", "swell", "yrref"):
        write(f"in/{word}.rev", word)
    env = {
        "PYTHONPATH": str(site.absolute()),
        "BYWHOM_LIMITS_PARSE_SECONDS": "4",
        "BYWHOM_LIMITS_PARSE_MEMORY_MB": "500",
    }
    failed = [problem["reason"] for problem in run("add", "in", "--json", env=env, status=1).json["failed"]]
    causes = ("crashed", "limits.parse_seconds", "ZeroDivisionError", "limits.parse_memory_mb")
    assert [cause in reason for cause, reason in zip(causes, failed, strict=True)] == [True] * 4
    assert len(run("search", "ferry", "--json").json) == 1


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("<p>Up to 10<sup>6</sup> rows", "10^6"),
        ("<h3><button>Can I cancel?</button></h3><div hidden>Within a week.</div>", "cancel?\n\nWithin a week."),
        ("<table><tr><th>Plan<th>SSO<tr><td rowspan=2>Pro<td>no<tr><td><img alt=yes></table>", "| Pro | yes |"),
    ],
)
def test_a_page_keeps_its_meaning(memory, markup, words):
    assert words in memory.show(memory.add(write("a.html", markup)).added[0].id).text


def test_captions_keep_each_speaker_however_they_are_named(memory):
    turns = ("Ana Ruiz: We ship.", "Lind, Bo: I object.", "jan de vries: Fine.")
    cues = "".join(f"0:0:{n}.5 --> 0:0:9.0\n{turn}\n\n" for n, turn in enumerate(turns))
    messages = memory.show(memory.add(write("a.vtt", f"WEBVTT\n\n{cues}")).added[0].id).messages
    assert [message.speaker for message in messages] == ["Ana Ruiz", "Lind, Bo", "jan de vries"]


def test_mail_is_read_past_a_stub_and_names_what_is_attached(memory):
    message = EmailMessage()
    message.set_content("View this in your browser.")
    message.add_alternative(f"<p>{SENTENCE}.</p>", "html")
    message.add_attachment(b"{\\rtf1}", "application", "rtf", filename="terms.rtf")
    text = memory.show(memory.add(write("a.eml", message.as_bytes())).added[0].id).text
    assert (SENTENCE in text, "Attachments: terms.rtf" in text) == (True, True)
