import json

import pytest
from support.helpers import write

import bywhom

TRIAL = {"question": "How long is the free trial?", "expect": ["14 days"], "forbid": ["30 days"]}
SALARY = {"question": "What is the chief executive's salary?", "refuse": True}


def cases(*items):
    return write("cases.jsonl", "".join(json.dumps(item) + "\n" for item in items))


@pytest.mark.models
def test_a_change_that_makes_a_case_worse_fails_the_gate(run):
    run("add", write("plans.md", "The free trial lasts 14 days."))
    assert "2 of 2" in run("eval", cases(TRIAL, SALARY), "--save", "runs/before.json").out
    run("add", write("plans.md", "The free trial lasts 30 days."))
    assert "it says '30 days'" in run("eval", "cases.jsonl", status=1).out
    assert run("eval", "cases.jsonl", "--min-score", "0.5", "--json").json["score"] == 0.5
    later = run("eval", "cases.jsonl", "--min-score", "0.5", "--baseline", "runs/before.json", "--json", status=1).json
    assert (later["baseline_score"], later["regressed"]) == (1.0, [TRIAL["question"]])


@pytest.mark.models
def test_each_way_to_fail_is_named(memory):
    memory.add_text("The free trial lasts 14 days.")
    asked = TRIAL["question"]
    wanted = [
        {"question": asked, "expect": "a week"},
        {"question": asked, "refuse": True},
        SALARY | {"refuse": False, "expect": "€"},
    ]
    outcomes = bywhom.evaluate(memory, cases(*wanted)).cases
    assert [outcome.reason for outcome in outcomes] == ["it lacks 'a week'", "it should refuse", "it refused"]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([SALARY, SALARY], indent=2),
        f"\ufeff{json.dumps(SALARY)}\r\n\r\n{json.dumps(SALARY)}",
        (json.dumps(SALARY, indent=1) * 2).encode("utf-16"),
    ],
)
def test_cases_are_read_however_they_were_saved(memory, content):
    assert [case.passed for case in bywhom.evaluate(memory, write("cases.json", content)).cases] == [True, True]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("[]", "no cases"),
        (json.dumps(SALARY) + "\n{question", "line 2"),
        ('{"question": "Why?"}', '"expect"'),
        ('{"question": "Why?", "expect": [""]}', "empty"),
        ('{"question": "Why?", "expect": "x", "refuse": true}', "either"),
        ('{"expect": "x"}', "question"),
        ('{"question": "Why?", "expect": "x", "forbidden": "y"}', 'write "forbid"'),
    ],
)
def test_a_case_that_could_not_fail_or_be_read_is_refused(memory, content, cause):
    with pytest.raises(bywhom.InvalidInput, match=cause):
        bywhom.evaluate(memory, write("cases.jsonl", content))


@pytest.mark.models
def test_a_phrase_is_not_found_within_a_word(memory):
    memory.add_text("The free trial lasts 130 days.")
    wanted = [TRIAL | {"expect": "130 days"}, {"question": TRIAL["question"], "expect": "30 days"}]
    assert [case.passed for case in bywhom.evaluate(memory, cases(*wanted)).cases] == [True, False]
