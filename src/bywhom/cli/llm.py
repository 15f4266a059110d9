"""`bywhom llm`."""

from bywhom.cli.common import command, emit, group, memory
from bywhom.cli.views import wiki as wiki_views


@command()
def usage() -> int:
    """Show its tokens and cost."""
    return emit(memory().llm.usage(), wiki_views.usage)


@command()
def test() -> int:
    """Ask it one short thing, with no stored text."""
    return emit(memory().llm.test(), wiki_views.trial)


COMMANDS = [group("llm", "Look after the optional language model.", [usage, test])]
