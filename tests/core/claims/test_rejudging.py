import pytest
from support.helpers import said

from bywhom import Verdict
from bywhom.core.check import verdict

pytestmark = [pytest.mark.contract, pytest.mark.models]

TRUE, FALSE = "The tool uses Typer for its CLI.", "The tool uses argparse for its CLI."


def test_an_earlier_checks_verdicts_stand_until_the_gardener_checks_them_once(memory, agent, monkeypatch):
    source = memory.add_text(TRUE)
    with monkeypatch.context() as earlier:
        earlier.setattr(verdict, "CHECKER", "rules 2")
        earlier.setattr(verdict, "_judge_sentence", lambda *_: Verdict("supported", 0.9, [], [TRUE], ""))
        ids = [agent.remember(statement, source=source.id).id for statement in (TRUE, FALSE)]
    assert [memory.show(id).standing for id in ids] == ["supported", "supported"]
    assert said(memory.garden().unconfirmed) == [FALSE]
    memory.rebuild()
    assert [(one.standing, one.relied_on) for one in map(memory.show, ids)] == [
        ("supported", True),
        ("unconfirmed", False),
    ]
    before = memory.status().digest
    assert (memory.garden().unconfirmed, memory.status().digest) == ([], before)
