"""`memory.llm`."""

from bywhom.api.operations import Access, Operations, operation
from bywhom.base.errors import Hint, InvalidInput
from bywhom.base.records.llm import Trial, Usage


class Llm(Operations, part="llm"):
    """The optional language model."""

    @operation(Access.ADMIN)
    def usage(self) -> list[Usage]:
        """The language model's tokens and cost, for each month, model and task."""
        from bywhom.nlp.llm.spending import Spending

        return Spending(self._session.as_owner("read the usage of").store().storage.files).totals()

    @operation(Access.ADMIN, guarded=False)
    def test(self) -> Trial:
        """Sends the language model one short request, which holds no stored text."""
        if not (model := self._session.as_owner("test the language model of").language_model()):
            raise InvalidInput("no language model is set", Hint("config", "{} sets one", "llm.model"))
        return Trial(model.name, model.try_once())
