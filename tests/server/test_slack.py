"""The real bot and the real SDK, against a stand-in for Slack."""

import json
import re

import pytest
from filelock import FileLock
from support.fake_slack import BOT, Slack
from support.serving import Running

REFUNDS = "How long do customers have to ask for a refund?"
DEAL = "Which company are we buying?"


@pytest.fixture
def slack(memory, monkeypatch):
    for name, value in {"SLACK_APP_TOKEN": "xapp-1", "SLACK_BOT_TOKEN": "xoxb-1"}.items():
        monkeypatch.setenv(name, value)
    for name in ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.delenv(name, raising=False)
    memory.admin.add_person("Ana", slack="UANA")
    memory.admin.grant("board", "Ana")
    memory.admin.add_channel("CALL")
    memory.admin.add_channel("CBOARD", audience="board")
    with Slack() as running:
        memory.settings.set("slack.url", running.url)
        yield running


def mention(slack, channel, user, ts, question):
    slack.send(type="app_mention", channel=channel, user=user, ts=ts, text=f"<@{BOT}> {question}")


def direct(slack, user, ts, question):
    slack.send(type="message", channel_type="im", channel=f"D{user}", user=user, ts=ts, text=question)


@pytest.mark.models
def test_each_place_is_answered_from_what_it_may_read_and_stored_text_pings_nobody(memory, slack):
    text = "Customers have 30 days to ask for a refund, <!channel> and <@UANA> and @here say."
    memory.add_text(text, title="Refunds <!everyone>", origin="https://wiki.example/a|b><!here")
    memory.add_text("We are buying the company Zebrafish in May.", audience="board")
    with Running("--store", memory.store, "slack"):
        slack.limited.add("chat.postMessage")
        mention(slack, "CALL", "UBO", "1.1", REFUNDS)
        post = slack.posted()
        assert (post["channel"], post["thread_ts"], "30 days" in post["text"]) == ("CALL", "1.1", True)
        assert "!channel" in post["text"]
        assert re.findall("<|@here", post["text"]) == []
        mention(slack, "CALL", "UANA", "2.1", DEAL)
        public, fuller = slack.posted(), slack.posted()
        assert ("no answer" in public["text"], "Zebrafish" in public["text"]) == (True, False)
        assert (fuller["channel"], "Zebrafish" in fuller["text"]) == ("UANA", True)
        mention(slack, "CBOARD", "UBO", "3.1", DEAL)
        direct(slack, "UANA", "4.1", DEAL)
        assert ["Zebrafish" in slack.posted()["text"] for _ in range(2)] == [True, True]
        direct(slack, "UBO", "5.1", REFUNDS)
        mention(slack, "COTHER", "UANA", "6.1", REFUNDS)
        refused = [slack.posted() for _ in range(2)]
        assert [(one["method"], "an admin can run" in one["text"]) for one in refused] == [
            ("chat.postEphemeral", True)
        ] * 2


@pytest.mark.models
def test_a_question_in_a_thread_follows_the_thread_and_a_refusal_shows_what_came_nearest(memory, slack):
    memory.add_text("# Laptops\n\nLaptops are replaced every three years.")
    memory.add_text("# Phones\n\nWork phones are replaced every two years.")
    said = [("UBO", f"<@{BOT}> Can I get a work phone?"), (BOT, "Ask IT."), ("UBO", "How often are they replaced?")]
    slack.thread += [{"ts": f"1.{n}", "user": user, "text": text} for n, (user, text) in enumerate(said)]
    with Running("--store", memory.store, "slack"):
        slack.send(type="app_mention", channel="CALL", thread_ts="1.0", **slack.thread[-1])
        assert "two years" in slack.posted()["text"]
        mention(slack, "CALL", "UBO", "2.1", "Who pays for a laptop's insurance?")
        assert re.search(r"^I have no answer.*\n> Laptops are replaced", slack.posted()["text"], re.DOTALL)


def test_a_reaction_keeps_the_thread_with_its_speakers_and_link_for_the_channels_audience(memory, slack):
    lines = [
        ("UANA", "Do we sign, <@UBO>?"),
        (BOT, "I have no answer."),
        ("UBO", "Yes: <https://a.example|terms> &amp; all"),
    ]
    slack.thread += [
        {"ts": f"170000000{n}.000100", "thread_ts": "1700000000.000100", "user": user, "text": text}
        for n, (user, text) in enumerate(lines)
    ]
    item = {"type": "message", "channel": "CBOARD", "ts": slack.thread[2]["ts"]}
    with Running("--store", memory.store, "slack"):
        for reaction in ("tada", "bookmark"):
            slack.send(type="reaction_added", user="UANA", reaction=reaction, item=item, event_ts="9.1")
        assert "for board" in slack.posted()["text"]
    [source] = memory.sources()
    assert (source.audience, source.added_by, source.origin) == ("board", "Ana", "slack:CBOARD/1700000000.000100")
    assert source.fields == {"link": "https://acme.example/archives/p1700000000.000100"}
    spoken = [one.spoken for one in memory.show(source.id).messages]
    assert spoken == ["Ana: Do we sign, @Bo?", "Bo: Yes: terms (https://a.example) & all"]


def test_an_acknowledged_event_survives_a_kill_and_its_repeats_are_ignored(memory, slack):
    with FileLock(memory.path / "server" / "slack.lock"), Running("--store", memory.store, "slack"):
        mention(slack, "CALL", "UBO", "1.1", "")
    assert slack.posts.empty()
    with Running("--store", memory.store, "slack"):
        assert slack.posted()["thread_ts"] == "1.1"
        mention(slack, "CALL", "UBO", "1.1", "")
        slack.send(type="app_mention", channel="CALL", user="UOTHER", bot_id="B1", ts="2.1", text="")
        mention(slack, "CALL", "UBO", "3.1", "")
        assert slack.posted()["thread_ts"] == "3.1"


def test_the_manifest_is_for_socket_mode_and_a_missing_token_is_named(memory, run):
    assert json.loads(run("slack", "--manifest").out)["settings"]["socket_mode_enabled"]
    assert "SLACK_APP_TOKEN" in run("--store", memory.store, "slack", status=1, env={"SLACK_APP_TOKEN": ""}).err
