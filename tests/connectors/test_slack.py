"""What is particular to Slack: days and threads, the window, private channels, and a free plan's hidden messages."""

import json
import time
import zipfile
from datetime import UTC, datetime, timedelta

import pytest
from support.helpers import holding
from support.pulls import pulled
from support.services import Reply
from support.services.slack import BOARD, GENERAL, OWN_BOT, Channel, Service

import bywhom
from bywhom.connectors.rereading import rereading

DAY, HOUR = timedelta(days=1), timedelta(hours=1)


@pytest.fixture
def slack():
    """Its clock stands at yesterday's noon, so that no test's messages lie across a midnight."""
    with Service() as running:
        noon = datetime.now(UTC).replace(hour=12, minute=0) - DAY
        running.now = lambda: noon
        yield running


def talks(memory):
    shown = (memory.show(source.id) for source in memory.sources())
    return sorted([f"{message.speaker}: {message.text}" for message in one.messages] for one in shown)


def test_a_day_is_one_conversation_across_pages_and_a_thread_is_another(memory, slack):
    slack.page_size = 2
    slack.say("Good night.", age=DAY)
    slack.say("has joined", subtype="channel_join")
    slack.say(f"<@{slack.user('Tom Okafor')}>, is it ~Monday~ Friday in <#{GENERAL}|>?")
    question = slack.say("Which queue?")
    slack.say("Yes.", "Tom Okafor")
    slack.say("NATS.", "Tom Okafor", under=question, subtype="thread_broadcast", root=question)
    slack.say("The memory says NATS.", under=question, bot_id=OWN_BOT)
    slack.say("Agreed.", under=question, user="U0GUEST", user_profile={"real_name": "Ana Ruiz"})
    slack.say("Deployed.", subtype="bot_message", bot_id="B0CI", username="CI")
    slack.connect(memory)
    assert pulled(memory) == {"added": 3}
    assert talks(memory) == [
        ["Mira Holt: @Tom Okafor, is it Friday in #general?", "Tom Okafor: Yes.", "CI (bot): Deployed."],
        ["Mira Holt: Good night."],
        ["Mira Holt: Which queue?", "Tom Okafor: NATS.", "Ana Ruiz: Agreed."],
    ]
    assert len(memory.sources(where={"channel": "general"})) == 3


def test_a_first_reply_moves_a_message_from_its_day_to_a_thread_and_back(memory, slack):
    question = slack.say("Which queue?")
    slack.connect(memory)
    pulled(memory)
    reply = slack.say("NATS.", under=question)
    assert pulled(memory) == {"added": 1, "removed": 1}
    assert talks(memory) == [["Mira Holt: Which queue?", "Mira Holt: NATS."]]
    slack.channels[GENERAL].messages.remove(reply)
    assert pulled(memory) == {"added": 1, "removed": 1}
    assert talks(memory) == [["Mira Holt: Which queue?"]]


def test_replies_outlive_their_deleted_first_message(memory, slack):
    question = slack.say("Which queue?")
    slack.say("NATS.", under=question)
    slack.connect(memory)
    pulled(memory)
    question.update(subtype="tombstone", text="This message was deleted.", user="USLACKBOT")
    assert pulled(memory) == {"updated": 1}
    assert talks(memory) == [["Mira Holt: NATS."]]


def test_a_late_reply_to_an_old_thread_and_an_edited_reply_are_found_by_the_full_listing(memory, slack):
    old, recent = slack.say("Which queue?", age=40 * DAY), slack.say("Which port?", age=DAY)
    slack.say("NATS.", age=39 * DAY, under=old)
    port = slack.say("80.", under=recent)
    slack.connect(memory)
    pulled(memory)
    slack.say("Now Kafka.", under=old)
    port["text"] = "443."
    assert pulled(memory) == {}
    assert pulled(memory, full=True) == {"updated": 2}


def test_a_thread_is_read_once_more_when_it_has_gone_quiet(memory, slack, monkeypatch):
    reply = slack.say("80.", under=slack.say("Which port?"))
    monkeypatch.setattr(time, "time", lambda: slack.now().timestamp())
    slack.connect(memory)
    pulled(memory)
    reply["text"] = "443."
    monkeypatch.setattr(time, "time", lambda: (slack.now() + 2 * HOUR).timestamp())
    assert pulled(memory) == {"updated": 1}


def test_an_old_item_is_read_again_once_in_thirty_days():
    days = [(1000 + n) * 86_400 for n in range(61)]
    assert len({rereading("a", 0, day) for day in days}) == 3
    assert len({rereading("a", day - 29 * 86_400, day) for day in days}) == 61


@pytest.mark.parametrize("is_free", [True, False])
def test_what_a_free_plan_hides_is_kept_and_what_was_deleted_is_not(memory, slack, is_free):
    slack.say("First of all.", age=300 * DAY)
    old = [slack.say("Old talk.", age=200 * DAY), question := slack.say("Which queue?", age=100 * DAY)]
    old.append(slack.say("NATS.", age=100 * DAY, under=question))
    slack.say("Morning.", age=90 * DAY + HOUR)
    slack.say("Evening.", age=90 * DAY - HOUR)
    slack.connect(memory)
    assert pulled(memory) == {"added": 4}
    slack.is_free = is_free
    for message in () if is_free else old:
        slack.channels[GENERAL].messages.remove(message)
    assert pulled(memory, full=True) == ({} if is_free else {"removed": 2})
    assert ["Mira Holt: Morning.", "Mira Holt: Evening."] in talks(memory)


@pytest.fixture
def shop(memory, slack):
    slack.channels["C0SHOP"] = Channel("shop")
    slack.connect(memory)
    pulled(memory)
    slack.say("Refunds close after 30 days.", channel="C0SHOP")
    assert pulled(memory) == {"added": 1}
    return slack.channels["C0SHOP"]


def test_a_channel_that_turns_private_is_retired_in_a_plain_pull(memory, shop):
    shop.type = "private_channel"
    assert pulled(memory)["removed"] == 1


def test_a_channel_that_the_app_has_left_is_kept_until_it_is_deleted(memory, slack, shop):
    shop.is_member = False
    assert pulled(memory) == {}
    del slack.channels["C0SHOP"]
    assert pulled(memory, full=True) == {"removed": 1}


def test_an_app_that_has_lost_every_channel_retires_nothing(memory, slack, shop):
    slack.channels.clear()
    assert "no channel" in memory.pull(full=True).pulls[0].error
    assert len(memory.sources()) == 1


def test_a_new_address_of_the_workspace_doubles_nothing(memory, slack, shop):
    slack.workspace = "https://acme-ltd.slack.com/"
    assert pulled(memory, full=True) == {"added": 1, "removed": 1}


def test_a_channel_that_the_app_joins_is_read_from_its_start(memory, slack, shop):
    slack.channels["C0DEPOT"] = Channel("depot")
    slack.say("The depot opens at nine.", age=50 * DAY, channel="C0DEPOT")
    assert pulled(memory) == {"added": 1}


def test_direct_messages_are_taken_only_if_named(memory, slack):
    slack.channels["D0TOM"] = Channel("Tom Okafor", "im")
    slack.say("The codename is Heron.", channel="D0TOM")
    slack.connect(memory)
    assert pulled(memory) == {"restricted": 1}
    assert holding(memory, "Heron") == []
    slack.connect(memory, include=["D0TOM"])
    assert pulled(memory) == {"added": 1}
    assert memory.sources()[0].title.startswith("Direct messages with Tom Okafor, ")
    with pytest.raises(bywhom.NotFound, match="#nowhere"):
        slack.connect(memory, include=["#nowhere"])


def test_a_channel_is_one_place_however_it_is_typed(memory, slack):
    slack.channels[BOARD].is_member = True
    slack.say("Lunch is at noon.")
    slack.say("The codename is Heron.", channel=BOARD)
    links = (f"https://acme.slack.com/archives/{BOARD}/p17", f"https://app.slack.com/client/T0ACME/{BOARD}")
    for place in ("#board", "Board", BOARD, *links):
        slack.connect(memory, place=place)
    assert [(one.name, one.title) for one in memory.connections.list()] == [("slack:acme/C0BOARD", "#board in Acme")]
    assert pulled(memory) == {"added": 1}
    assert talks(memory) == [["Mira Holt: The codename is Heron."]]


@pytest.mark.parametrize("lacking", ["channels:read", "channels:history", "users:read"])
def test_three_scopes_are_enough_and_a_missing_one_is_named(memory, slack, lacking):
    slack.scopes = {"channels:read", "channels:history", "users:read"}
    slack.connect(memory)
    slack.scopes.remove(lacking)
    with pytest.raises(bywhom.NotAllowed, match=f"token lacks the scope {lacking}"):
        slack.connect(memory)


def test_a_thread_that_was_erased_from_an_export_is_not_pulled(memory, slack, tmp_path):
    slack.say("It is Heron.", under=slack.say("What is the codename?"))
    members = {
        "channels.json": [{"id": GENERAL, "name": "general"}],
        "users.json": [{"id": id, "real_name": name} for id, name in slack.people.items()],
        "general/2026-03-02.json": slack.channels[GENERAL].messages,
    }
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as export:
        for name, content in members.items():
            export.writestr(name, json.dumps(content))
    memory.erase(memory.add(tmp_path / "export.zip").added[0].id, yes=True)
    slack.connect(memory)
    assert pulled(memory) == {}
    assert holding(memory, "Heron") == []


def test_the_token_does_not_follow_a_redirect(memory, slack):
    with Service() as other:
        slack.before_reply = lambda request: Reply(b"", 302, {"Location": f"{other.url}{request.path}"})
        with pytest.raises(bywhom.NotAllowed):
            slack.connect(memory)
        assert [request.headers.get("Authorization") for request in other.requests] == [None]
