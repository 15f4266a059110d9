"""One definition gives an operation its method, its access, its route and its place in the client."""

import inspect

import pytest

import bywhom
from bywhom.api.client import RemoteMemory
from bywhom.api.memory import Memory
from bywhom.api.operations import OPERATIONS, Access
from bywhom.api.signatures import REQUIRED, signature_of
from bywhom.base.records.team import Caller


def method_of(memory, name):
    part, _, method = name.rpartition(".")
    return getattr(getattr(memory, part) if part else memory, method)


@pytest.mark.parametrize(
    ("access", "caller"), [(Access.ADMIN, Caller("Bo", admin=False)), (Access.LOCAL, Caller("Ana", admin=True))]
)
def test_a_caller_without_access_is_refused_before_any_argument_is_read(memory, access, caller):
    theirs = Memory(memory._session.for_caller(caller, "web"))
    names = [name for name, operation in OPERATIONS.items() if operation.access is access]
    assert len(names) > 10
    for name in names:
        with pytest.raises(bywhom.NotAllowed):
            method_of(theirs, name)()


def test_the_client_has_every_operation_with_its_signature(memory):
    with RemoteMemory("http://127.0.0.1:9", None, None, None) as remote:
        for name in OPERATIONS:
            assert inspect.signature(method_of(remote, name)) == inspect.signature(method_of(memory, name)), name
        with pytest.raises(bywhom.InvalidInput, match="only on a store on this machine"):
            remote.wiki.forget(all=True)
        with pytest.raises(bywhom.InvalidInput, match="personal: that is not for a team server"):
            remote.remember("I like tea.", personal=True)


def test_a_route_takes_every_argument_but_the_local_ones():
    fields = signature_of(OPERATIONS["settings.set"]).fields
    assert fields == {"key": (str, REQUIRED), "value": (str | None, REQUIRED)}
    assert set(signature_of(OPERATIONS["wiki.build"]).fields) == {"llm", "refile"}
