"""How remotes, syncs and approvals look in a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bywhom.base.records import Setting
from bywhom.base.text.counts import plural
from bywhom.cli.terminal import bold, coloured, dim, line, wrapped
from bywhom.cli.views import claims as claim_views

if TYPE_CHECKING:
    from bywhom.base.records.reports import Exchange, Remote, SyncReport, Tally


def remotes(listed: list[Remote]) -> str:
    return "\n".join(map(_remote, listed)) or "There is no remote. `bywhom remote add origin` uses your git remote."


def added(remote: Remote) -> str:
    if remote.layer == "project":
        team = "Commit bywhom.toml, and teammates need only run `bywhom trust` and `bywhom sync`."
    else:
        team = "With --project, it is kept in a file that you can commit for your team."
    return f"{_remote(remote)}\n\nNothing is sent until `bywhom sync`.\n{dim(team)}"


def removed(remote: Remote) -> str:
    return line(f"{remote.audience} is no longer synced with {remote.url}, which keeps what it has.")


def synced(result: SyncReport) -> str:
    parts = ["\n".join(map(_exchange, result.remotes))]
    if result.decided:
        parts.append("\n".join([bold("Newly decided:"), *map(claim_views.row, result.decided)]))
    if result.conflicts:
        parts.append(bold(f"{plural(len(result.conflicts), 'new conflict')}:"))
        parts += claim_views.new_conflicts(result.conflicts)
    if result.stale:
        parts += [bold(f"{plural(len(result.stale), 'claim')} turned stale:"), *map(claim_views.claim, result.stale)]
    return "\n\n".join(parts)


def trusted(listed: list[Setting]) -> str:
    yes, no = coloured("trusted    ", "green"), coloured("not trusted", "yellow")
    rows = (f"{yes if one.untrusted is None else no}  {line(one.key)} = {line(one.value)}" for one in listed)
    return "\n".join(rows) or "This project commits no setting that needs trust."


def _remote(remote: Remote) -> str:
    waits = coloured("waits for `bywhom trust`", "yellow")
    state = dim(f"from the {remote.layer} settings") if remote.trusted else waits
    return f"{bold(remote.audience)}  {line(remote.url)}  {state}\n{wrapped(remote.readers, '  ')}"


def _exchange(exchange: Exchange) -> str:
    tallies = {"received": exchange.received, "sent": exchange.sent}
    lines = [f"{verb} {_amount(tally)}" for verb, tally in tallies.items() if tally.operations]
    if exchange.rewritten:
        lines.append(f"took erased text out of {plural(exchange.rewritten, 'file')}")
    lines = lines or ["not synced" if exchange.error else "nothing new"]
    lines += [coloured(line(warning), "yellow") for warning in exchange.warnings]
    return "\n  ".join([f"{bold(exchange.audience)}  {dim(line(exchange.url))}", *lines])


def _amount(tally: Tally) -> str:
    counts = {"claim": tally.claims, "source": tally.sources, "erasure": tally.erasures}
    named = ", ".join(plural(number, noun) for noun, number in counts.items() if number)
    return named or plural(tally.operations, "change")
