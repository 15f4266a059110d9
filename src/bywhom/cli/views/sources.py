"""How sources, hits, answers and verdicts look in a terminal."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bywhom.base.records import (
    TEAM,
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
from bywhom.base.records.results import quotes_to_show
from bywhom.base.records.sources import link_to
from bywhom.base.text.counts import plural
from bywhom.cli.terminal import bold, clean, coloured, dim, highlighted, join_lines, line, quoted, wrapped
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
    lines = [_row(source) + (coloured("  removed", "yellow") if source in report.removed else "") for source in changed]
    lines += [dim(f"skipped {problem.path}: {problem.reason}") for problem in report.skipped[:_MOST_NAMED]]
    if len(report.skipped) > _MOST_NAMED:
        lines.append(dim(f"and {len(report.skipped) - _MOST_NAMED:,} more, which --json lists"))
    lines += map(claim_views.claim, report.stale)
    summary = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    private = sum(is_private(source.audience) for source in report.changed)
    notes = [f"{summary}." if summary else "There is nothing in it to add."]
    if private and not changed:
        notes.append(f"{private:,} private.")
    if report.masked:
        notes.append(f"Masked {plural(report.masked, 'secret')}.")
    return "\n".join([*lines, " ".join(notes), *_readers(report)])


def _readers(report: AddReport) -> list[str]:
    """Says where other people, or fewer, can read something than whoever added it may think."""
    lines = []
    for audience, count in Counter(source.audience for source in report.restricted).items():
        kept = f"{plural(count, 'source')} {'is' if count == 1 else 'are'} only for {audience}"
        lines.append(f"{kept}; to share, add again with --audience team.")
    if report.copies:
        lines.append(coloured("Other audiences keep their copies; `bywhom forget ID` withdraws one:", "yellow"))
        lines += [f"{_row(copy)}{'  [team]' if copy.audience == TEAM else ''}" for copy in report.copies[:_MOST_NAMED]]
    if len(report.copies) > _MOST_NAMED:
        lines.append(dim(f"and {len(report.copies) - _MOST_NAMED:,} more, which --json lists"))
    return lines


def backfill(result: BackfillReport) -> str:
    if not result.found:
        return "No transcripts were found. They are looked for in this project, or with --all in every one."
    hosts = Counter(one.host for one in result.found)
    found = f"Found {plural(len(result.found), 'transcript')}: {', '.join(f'{n} {host}' for host, n in hosts.items())}."
    rows = (f"{one.host:12}{(one.date or '')[:10]:12}{line(one.title or one.path)}" for one in result.found)
    # That transcripts are private is no surprise here.
    report = added(replace(result.report, restricted=[]))
    return "\n".join([*rows, f"{found} Nothing was added."] if result.dry_run else [found, report])


def answer(result: Answer) -> str:
    if result.answered:
        parts = [highlighted(result.text, result.highlight)]
        parts += [_citation(n, *shown) for n, shown in enumerate(quotes_to_show(result), start=1)]
        if result.dropped and not result.written:
            parts.append(dim("The language model's answer did not pass the check, so this one is quoted."))
    else:
        parts = [f"{coloured('No answer.', 'yellow')}\n{wrapped(result.reason or '')}"]
        if result.nearest:
            parts += [dim("Nearest:"), hits(result.nearest, "")]
    return "\n\n".join(parts)


def hits(found: list[Hit], query: str) -> str:
    entries = []
    for n, hit in enumerate(found, start=1):
        if hit.claim:
            text = claim_views.hit(hit.claim)
        else:
            text = f"{_byline(hit)}\n{wrapped(_excerpt(hit.text, query), '    ')}"
        entries.append(f"{dim(f'{n:>2}.')} {text}")
    return "\n\n".join(entries) or "Nothing found."


def verdict(result: Verdict) -> str:
    reasons = f"{clean('; '.join(result.reasons))}.".replace('.".', '."')
    lines = [f"{coloured(result.label.capitalize(), _COLOURS[result.label])}: {reasons}"]
    return "\n".join([*lines, *(quoted(quote, "  ") for quote in result.quotes)])


def record(shown: "SourceText | Claim | Conflict | Task | Erasure") -> str:
    if isinstance(shown, SourceText):
        return content(shown)
    if isinstance(shown, Claim):
        return claim_views.claim(shown)
    if isinstance(shown, Conflict):
        return claim_views.conflict(shown)
    return claim_views.task(shown) if isinstance(shown, Task) else erasure(shown)


def erasure(result: "Erasure") -> str:
    remaining = [coloured(f"Not erased: {one}.", "yellow") for one in result.remaining]
    if result.erased:
        why = f": {line(result.reason)}" if result.reason else "."
        events = plural(len(result.events), "event")
        report = f"{line(result.author or 'Someone')} erased {events} on {(result.date or '')[:10]}{why}"
        return "\n".join([f"{dim((result.id or '')[:_SHORT_ID])}  {report}", *remaining])
    lines = [_row(source) for source in result.sources]
    if result.messages and not result.said:
        lines.append(plural(result.messages, "message"))
    lines += [line(f"{one.speaker or 'A message'}: {one.text}") for one in result.said]
    lines += [*map(claim_views.row, result.claims), *(line(f"The page {page.title}") for page in result.pages)]
    lines = lines or [plural(len(result.events), "event")]
    kept = [coloured(line(f"Not erased: {one.title} ({one.why})."), "yellow") for one in result.kept]
    told = {one.why for one in result.kept}
    others = [text for why, text in zip(result.remaining, remaining, strict=True) if why not in told]
    hint = "Nothing is erased yet. Add --yes to erase."
    return "\n".join([bold("This would erase, for good:"), *lines, *kept, *others, hint])


def content(shown: SourceText) -> str:
    source = shown.source
    others = [version for version in shown.versions if version.id != source.id]
    fields = {
        "id": source.id + ("" if source.current else " (no longer current)"),
        "origin": source.origin,
        "date": source.date,
        "author": source.author,
        "status": source.status,
        "merged": ", ".join(f"{one.id[:_SHORT_ID]} {one.title} ({one.origin})" for one in shown.pull_requests),
        "audience": source.audience,
        "fields": ", ".join(f"{key}={value}" for key, value in source.fields.items()),
        "added": source.added[:10] + (f" by {source.added_by}" if source.added_by else ""),
        "copies": ", ".join(f"{copy.id[:_SHORT_ID]} ({copy.audience})" for copy in shown.copies),
        "versions": ", ".join(f"{version.id[:_SHORT_ID]} ({version.added[:10]})" for version in others),
    }
    described = [f"{dim(f'{name:9}')}{line(value)}" for name, value in fields.items() if value]
    return "\n".join([bold(line(source.title)), *described, "", clean(shown.text).rstrip()])


def sources(listed: list[Source]) -> str:
    hint = "" if listed else "; `bywhom list claims` lists the claims"
    return "\n".join([*map(_row, listed), dim(plural(len(listed), "source") + hint)])


def _row(source: Source) -> str:
    name = dim(f"  {_short_origin(source)}") if _short_origin(source) else ""
    title = line(source.title) + _audience(source)
    return f"{dim(source.id[:_SHORT_ID])}  {line((source.date or '')[:10]):10}  {title}{name}"


def _audience(source: Source) -> str:
    return "" if source.audience == "team" else coloured(f" [{source.audience}]", "yellow")


def _citation(number: int, cited: Citation, with_quote: bool) -> str:
    quote = quoted(cited.quote, "    ") if with_quote else ""
    warning = coloured(f"    ! {line(cited.warning)}", "yellow") if cited.warning else ""
    return join_lines(f"{dim(f'[{number}]')} {_byline(cited)}", quote, warning)


def _byline(found: Hit | Citation) -> str:
    said = dim("".join(f" · {line(part)}" for part in (found.speaker, (found.date or "")[:10]) if part))
    if not found.source:
        return f"{coloured(line(found.locator), 'cyan')}{said}{dim(f' · {found.claim!s:.8}')}"
    origin = link_to(found.source, found.locator) or _short_origin(found.source)
    parts = origin, "" if origin.endswith(f"#{found.locator}") else found.locator, found.source.id[:_SHORT_ID]
    place = " · ".join(line(part) for part in parts if part)
    return f"{coloured(line(found.source.title), 'cyan')}{_audience(found.source)}{said}\n    {dim(place)}"


def _short_origin(source: Source) -> str:
    """A source's origin, shortened for a person. It is empty if the origin was made up from the content."""
    origin = line(source.origin)
    if (path := Path(origin)).is_absolute():
        return origin.removeprefix(f"{Path.cwd().as_posix()}/") if path.is_relative_to(Path.cwd()) else path.name
    if source.kind == "code" or re.match("(text|conversation|excerpt):", origin):
        return ""
    in_repository = re.fullmatch(r"[^:]+:(?!//)(.+\.\w+)", origin)
    return in_repository[1] if in_repository else origin


def _excerpt(text: str, query: str) -> str:
    """A long passage is shown from the sentence that has most of the query's words."""
    from bywhom.base.text.evident import evident_language
    from bywhom.base.text.scripts import DENSITY, UNSPACED_LANGUAGES
    from bywhom.nlp.stems import stems
    from bywhom.nlp.units import as_written, units

    language = evident_language(text)
    wanted, sentences = set(stems(query, language)), []
    longest = _EXCERPT // DENSITY if language in UNSPACED_LANGUAGES else _EXCERPT
    # A passage may start within a table, so no row is taken for its header.
    for unit in units(text, language=language):
        words = as_written(text, unit)
        sentences.append(f"{words};" if unit.kind in ("item", "row") and words[-1:].isalnum() else words)
    if len(" ".join(sentences)) <= longest:
        return " ".join(sentences)
    first = max(range(len(sentences)), key=lambda n: len(wanted & set(stems(sentences[n], language))))
    rest = " ".join(sentences[first:])
    cut = rest[:longest] if language in UNSPACED_LANGUAGES else rest[:longest].rsplit(" ", 1)[0]
    excerpt = rest if len(rest) <= longest else f"{cut} …"
    return f"… {excerpt}" if first else excerpt


def forgotten(one: "Claim | Source | Erasure") -> str:
    if isinstance(one, Source):
        return f"{line(one.title)} is out of recall. Adding it again brings it back."
    return claim_views.claim(one) if isinstance(one, Claim) else "It may be added again."
