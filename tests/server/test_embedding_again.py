"""A running server, and its worker, follow a change of the embedding model."""

import pytest
from support.embedding_server import EmbeddingServer
from support.serving import Server, token, until

import bywhom

CAR = "The car is parked behind the depot."


@pytest.fixture
def server(memory):
    memory.settings.set("server.filing", "off")
    with Server(memory.store) as running:
        yield running


@pytest.mark.models
@pytest.mark.contract
def test_a_running_server_embeds_again_unasked(memory, server):
    memory.add_text(CAR)
    with EmbeddingServer() as served, bywhom.open(server.url, token=token(memory, "Bo", admin=True)) as remote:
        assert remote.search("car")
        served.serve(remote)
        until(lambda: served.texts)
        until(lambda: remote.status().unembedded is None)
        assert [hit.text for hit in remote.search("automobile")] == [CAR]
    assert served.texts[1:] == ["automobile"]
