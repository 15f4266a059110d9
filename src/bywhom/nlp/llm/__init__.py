"""The one seam to a language model. It is used only if the user has named one, and nothing that it says is trusted."""

from bywhom.nlp.llm.model import LanguageModel

__all__ = ["LanguageModel"]
