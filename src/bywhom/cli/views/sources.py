"""How sources, hits, answers and verdicts look in a terminal."""

import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from bywhom.base.records import (
    AddReport,
    Answer,
    BackfillReport,
    Citation,
    Claim,
    Conflict,
    Hit,
    Source,
    SourceText,
    Task,
    Verdict,
    is_private,
)
from bywhom.base.text.counts import plural
from bywhom.cli.terminal import bold, clean, coloured, dim, line, quoted, wrapped
from bywhom.cli.views import claims as claim_views

if TYPE_CHECKING:
    from bywhom.base.records.reports import Erasure

_SHORT_ID = 8
_EXCERPT = 300
_MOST_NAMED = 5
_COLOURS = {"supported": "green", "unconfirmed": "yellow", "contradicted": "red"}


def added(report: AddReport) -> str:
    counts = {
        "added": len(report.added),
        "updated": len(report.updated),
        "moved": len(report.moved),
        "removed": len(report.removed),
        "unchanged": report.unchanged,
        "skipped": len(report.skipped),
        "failed": len(report.failed),
    }
    changed = report.changed if len(report.changed) <= _MOST_NAMED else []
    lines = [_row(source) + coloured("  removed", "yellow") * (source in report.removed) for source in changed]
    lines += [dim(f"skipped {problem.path}: {problem.reason}") for problem in report.skipped[:_MOST_NAMED]]
    if len(report.skipped) > _MOST_NAMED:
        lines.append(dim(f"and {len(report.skipped) - _MOST_NAMED:,} more, which --json lists"))
    lines += map(claim_views.claim, report.stale)
    summary = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    private = sum(is_private(source.audience) for source in report.changed)
    notes = [f"{private:,} private."] * (private > 0 and not changed) + [
        f"Masked {plural(report.masked, 'secret')}."
    ] * (report.masked > 0)
    return "\n".join([*lines, " ".join([f"{summary}." if summary else "There is nothing in it to add.", *notes])])


def backfill(result: BackfillReport) -> str:
    if not result.found:
        return "No transcripts were found. They are looked for in this project, or with --all in every one."
    hosts = Counter(one.host for one in result.found)
    found = f"Found {plural(len(result.found), 'transcript')}: {', '.join(f'{n} {host}' for host, n in hosts.items())}."
    rows = (f"{one.host:12}{(one.date or '')[:10]:12}{line(one.title or one.path)}" for one in result.found)
    return "\n".join([*rows, f"{found} Nothing was added."] if result.dry_run else [found, added(result.report)])


def answer(given: Answer) -> str:
    if given.answered:
        lead = "\n".join(map(bold, wrapped(given.text).split("\n")))
        fallen = [dim("The language model's answer did not pass the check, so this one is quoted.")]
        citations = (_citation(n, cited) for n, cited in enumerate(given.citations, start=1))
        return "\n\n".join([lead, *citations, *fallen * bool(given.dropped and not given.written)])
    parts = [f"{coloured('No answer.', 'yellow')}\n{wrapped(given.reason or '')}"]
    if given.nearest:
        parts += [dim("Nearest:"), hits(given.nearest, "")]
    return "\n\n".join(parts)


def hits(found: list[Hit], query: str) -> str:
    entries = (
        f"{dim(f'{n:>2}.')} "
        + (claim_views.hit(hit.claim) if hit.claim else f"{_byline(hit)}\n{wrapped(_excerpt(hit.text, query), '    ')}")
        for n, hit in enumerate(found, start=1)
    )
    return "\n\n".join(entries) or "Nothing found."


def verdict(given: Verdict) -> str:
    lines = [f"{coloured(given.label.capitalize(), _COLOURS[given.label])}: {clean('; '.join(given.reasons))}."]
    return "\n".join([*lines, *(quoted(quote, "  ") for quote in given.quotes)])


def record(shown: "SourceText | Claim | Conflict | Task | Erasure") -> str:
    if isinstance(shown, SourceText):
        return content(shown)
    if isinstance(shown, Claim):
        return claim_views.claim(shown)
    if isinstance(shown, Conflict):
        return claim_views.conflict(shown)
    return claim_views.task(shown) if isinstance(shown, Task) else erasure(shown)


def erasure(given: "Erasure") -> str:
    remaining = [coloured(f"Not erased: {one}.", "yellow") for one in given.remaining]
    if given.erased:
        why = f": {line(given.reason)}" if given.reason else "."
        events = plural(len(given.events), "event")
        done = f"{line(given.author or 'Someone')} erased {events} on {(given.date or '')[:10]}{why}"
        return "\n".join([f"{dim((given.id or '')[:_SHORT_ID])}  {done}", *remaining])
    lines = [*map(_row, given.sources), *[plural(given.messages, "message")] * bool(given.messages)]
    lines += map(claim_views.row, given.claims)
    lines = lines or [plural(len(given.events), "event")]
    return "\n".join(
        [bold("This would erase, for good:"), *lines, *remaining, "Nothing is erased yet. Add --yes to erase."]
    )


def content(shown: SourceText) -> str:
    source = shown.source
    others = [version for version in shown.versions if version.id != source.id]
    fields = {
        "id": source.id + ("" if source.current else " (no longer current)"),
        "origin": source.origin,
        "date": source.date,
        "author": source.author,
        "status": source.status,
        "audience": source.audience,
        "fields": ", ".join(f"{key}={value}" for key, value in source.fields.items()),
        "added": source.added[:10] + (f" by {source.added_by}" if source.added_by else ""),
        "versions": ", ".join(f"{version.id[:_SHORT_ID]} ({version.added[:10]})" for version in others),
    }
    described = [f"{dim(f'{name:9}')}{line(value)}" for name, value in fields.items() if value]
    return "\n".join([bold(line(source.title)), *described, "", clean(shown.text).rstrip()])


def sources(listed: list[Source]) -> str:
    return "\n".join(
        [
            *map(_row, listed),
            dim(plural(len(listed), "source") + "; `bywhom list claims` lists the claims" * (not listed)),
        ]
    )


def _row(source: Source) -> str:
    name = dim(f"  {_file(source)}") if _file(source) else ""
    title = line(source.title) + _audience(source)
    return f"{dim(source.id[:_SHORT_ID])}  {line((source.date or '')[:10]):10}  {title}{name}"


def _audience(source: Source) -> str:
    return "" if source.audience == "team" else coloured(f" [{source.audience}]", "yellow")


def _citation(number: int, cited: Citation) -> str:
    lines = [f"{dim(f'[{number}]')} {_byline(cited)}", quoted(cited.quote, "    ")]
    return "\n".join([*lines, coloured(f"    ! {line(cited.warning)}", "yellow")] if cited.warning else lines)


def _byline(found: Hit | Citation) -> str:
    said = dim("".join(f" · {line(part)}" for part in (found.speaker, (found.date or "")[:10]) if part))
    if not found.source:
        return f"{coloured(line(found.locator), 'cyan')}{said}{dim(f' · {found.claim!s:.8}')}"
    place = " · ".join(line(part) for part in (_file(found.source), found.locator, found.source.id[:_SHORT_ID]) if part)
    return f"{coloured(line(found.source.title), 'cyan')}{_audience(found.source)}{said}\n    {dim(place)}"


def _file(source: Source) -> str:
    """An origin as short as a person would know it by. Nothing, if it was made up from the content."""
    origin = line(source.origin)
    if Path(origin).is_absolute():
        return (
            origin.removeprefix(f"{Path.cwd().as_posix()}/")
            if Path(origin).is_relative_to(Path.cwd())
            else Path(origin).name
        )
    in_repository = re.fullmatch(r"[^:]+:(?!//)(.+\.\w+)", origin)
    return (
        ""
        if source.kind == "code" or re.match("(text|conversation|excerpt):", origin)
        else in_repository[1]
        if in_repository
        else origin
    )


def _excerpt(text: str, query: str) -> str:
    """A long passage is shown from the sentence that has most of the query's words."""
    from bywhom.nlp.english.stems import stems
    from bywhom.nlp.english.units import as_written, units

    wanted, said = set(stems(query)), []
    # A passage may start within a table, so no row is taken for its header.
    for unit in units(text):
        words = as_written(text, unit)
        said.append(words + ";" * (unit.kind in ("item", "row") and words[-1:].isalnum()))
    if len(" ".join(said)) <= _EXCERPT:
        return " ".join(said)
    first = max(range(len(said)), key=lambda n: len(wanted & set(stems(said[n]))))
    rest = " ".join(said[first:])
    return "… " * bool(first) + (rest if len(rest) <= _EXCERPT else rest[:_EXCERPT].rsplit(" ", 1)[0] + " …")


def forgotten(one: "Claim | Source | Erasure") -> str:
    if isinstance(one, Source):
        return f"{line(one.title)} is out of recall. Adding it again brings it back."
    return claim_views.claim(one) if isinstance(one, Claim) else "It may be added again."
