import pytest
from support.helpers import dialogue, git, write
from support.history import commit, days_ago, kiln

import bywhom

pytestmark = pytest.mark.contract


@pytest.fixture(autouse=True)
def taken_in(memory):
    kiln()
    memory.add_commits()
    memory.import_folder("docs/adr")


@pytest.mark.parametrize(
    ("question", "has", "lacks"),
    [
        ("Who added the shelf planner?", f"Mei Tanaka, on {days_ago(2)}", "Olu"),
        ("When did we add the shelf planner?", f"On {days_ago(2)}", "Olu"),
        ("Who decided to cool pots overnight?", "Olu Bello", "Mei"),
        ("Who wrote glaze.py?", "The first commit to kiln/glaze.py: Start the kiln (Ines", "Mei"),
        ("What changed in the last 7 days?", "Add a shelf planner (Mei Tanaka", "Sieve"),
        ("What has Olu changed in kiln/?", "2 commits by Olu Bello in kiln", "Record how"),
        (f"What changed since {days_ago(45)}?", "Sieve twice", "Sieve the glaze"),
        ("What did Olu decide?", "Cool slowly", "Salt"),
        ("Which decisions are still proposed?", "Salt glazing", "Cool slowly"),
        ("Which ADRs are accepted?", "Cool slowly", "Salt"),
        ("Who knows kiln/glaze.py best?", "Olu Bello has made the most", "Mei"),
        ("Where is the shelf planner implemented?", "kiln/shelves.py", "glaze"),
    ],
)
def test_questions_about_people_time_and_status_are_answered_with_citations(memory, question, has, lacks):
    answer = memory.ask(question)
    assert (has in answer.text, lacks in answer.text, answer.from_records) == (True, False, True), answer
    assert answer.citations
    for cited in (one for one in answer.citations if one.source):
        assert memory.show(cited.source.id).text[cited.start : cited.end] == cited.quote


def test_what_the_records_lack_is_refused(memory):
    assert not memory.ask("Who added the glaze pump?").answered
    assert not memory.ask("What did Zoltan decide?").answered
    assert memory.ask("What did Mei decide?").reason == "No decision is recorded by Mei Tanaka."


def test_code_is_located_by_its_definitions(memory):
    filler = "".join(f"    def other_{n}(self):\n        return {n}\n\n" for n in range(40))
    write("kiln/oven.py", f"class Oven:\n{filler}    # Slowly.\n    def vent_smoke(self):\n        pass\n")
    memory.add("kiln")
    assert "kiln/oven.py, Oven.vent_smoke, lines 122-124" in memory.ask("Where is smoke venting implemented?").text


def test_a_paths_history_is_context_through_a_rename(memory):
    git(".", "mv", "kiln/glaze.py", "kiln/coating.py")
    commit("Mei Tanaka", 1, "Rename the glaze module")
    memory.add_commits()
    text = memory.context("skip the sieve", "kiln/coating.py").text
    assert f"Olu Bello, {days_ago(50)}]\n  Lumps left bare patches on mugs." in text
    assert "shelf planner" not in text


def test_context_gives_decisions_then_commits_then_documents(memory):
    write("docs/cooling.md", "# Care\n\nPots cool best with the door shut.")
    commit("Mei Tanaka", 1, "Cool the pots by fan")
    memory.add("docs")
    memory.add_commits()
    text = memory.context("cool the pots").text
    places = [text.index(part) for part in ("Cool slowly", "by fan", "docs/cooling.md", "door shut")]
    assert places == sorted(places)


def test_no_one_record_uses_up_the_budget(memory):
    memory.decide("Fire at night", reason="Power is cheap then. " * 250)
    memory.decide("Fire twice", reason="Glaze needs it.")
    text = memory.context("fire", budget=3000).text
    assert ("Fire at night" in text, "Fire twice" in text, text.count("Power") < 25) == (True, True, True)


@pytest.mark.models
def test_a_question_that_names_a_source_or_an_agent_is_answered_from_that_one(memory):
    write("docs/old.md", "# Firing\n\nThe kiln is fired at 900 degrees.")
    write("docs/new.md", "# Firing\n\nThe kiln is fired at 1200 degrees.")
    memory.add("docs/old.md", "docs/new.md")
    memory.add_conversation(dialogue("assistant: The kiln is fired at 1050 degrees."), origin="codex:1")
    for name, heat in (("old.md", "900"), ("new.md", "1200"), ("Codex", "1050")):
        answer = memory.ask(f"According to {name}, how hot is the kiln fired?")
        assert [heat in cited.quote for cited in answer.citations] == [True]


def test_a_digest_tells_what_was_decided_ended_disputed_and_changed(memory):
    old = memory.decide("Fire on Mondays", date="2020-01-01")
    memory.decide("Fire on <b>Tuesdays</b> @channel", supersedes=old.id)
    memory.record([{"statement": "Always open the vent"}, {"statement": "Never open the vent"}])
    memory.decide("A secret plan", audience="private")
    memory.remember("Clay costs 4 euros.", review_by=days_ago(1), date="2020-01-01")
    found = memory.digest()
    assert [len(one) for one in (found.decided, found.ended, found.disputed, found.stale, found.commits)] == [1] * 5
    assert "Mei Tanaka, 1 commit: Add a shelf planner" in found.text
    assert "Cool slowly" in memory.digest(since=days_ago(201)).text
    assert "\\<b\\>" in memory.digest(format="markdown").text
    assert "&lt;b&gt;Tuesdays&lt;/b&gt; @\u2060channel" in memory.digest(format="slack").text
    assert "Nothing was" in memory.digest(since="2019-01-01", until="2019-02-01").text
    with pytest.raises(bywhom.InvalidInput, match="format"):
        memory.digest(format="pdf")
