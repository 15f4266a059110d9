"""Commands that read the memory."""

import sys
from pathlib import Path
from typing import Any

import click

from bywhom.cli import views
from bywhom.cli.common import command, emit, filters, memory, phrase, speaker_filter


@command(any_words=True)
@click.argument("words", nargs=-1, required=True, metavar="QUESTION")
@filters
@speaker_filter
def ask(words: tuple[str, ...], **only: Any) -> int:
    """Answer a question with quotes, or say that there is no answer."""
    return emit(memory().ask(phrase(words), **only), views.answer)


@command(any_words=True)
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True, metavar="N", help="How many at most.")
@filters
@speaker_filter
def search(words: tuple[str, ...], limit: int, **only: Any) -> int:
    """Find the passages that best match any words."""
    query = phrase(words)
    return emit(memory().search(query, limit, **only), lambda hits: views.hits(hits, query))


@command()
@click.argument("statement")
@click.option(
    "--against", required=True, multiple=True, metavar="FILE", help="The evidence: a file, or - for standard input."
)
@click.option("--quote", metavar="TEXT", help="Judge by these words of the file, read in their context.")
@click.option("--strict", is_flag=True, help="Exit with status 1 unless the statement is supported.")
def check(statement: str, against: tuple[str, ...], quote: str | None, strict: bool) -> int:
    """Say whether a file supports a statement."""
    if len(against) > 1:
        raise click.UsageError("Give --against once; to use several files, pipe them to --against -.")
    verdict = memory().check(statement, sys.stdin.buffer.read() if against[0] == "-" else Path(against[0]), quote=quote)
    return emit(verdict, views.verdict, failed=strict and verdict.label != "supported")


@command()
@click.argument("id")
def show(id: str) -> int:
    """Print a source, by its id or the start of its id."""
    return emit(memory().show(id), views.content)


@command("list")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="How many at most. By default, all.")
@click.option("--offset", type=click.IntRange(0), default=0, metavar="N", help="How many to pass over first.")
@filters
def list_sources(limit: int | None, offset: int, **only: Any) -> int:
    """List the sources, the latest added first."""
    return emit(memory().list(limit=limit, offset=offset, **only), views.sources)


COMMANDS = [ask, search, check, show, list_sources]
