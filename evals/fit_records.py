"""Fits the words by which `ask` tells a question about the records from one that the sources' words must answer."""

import re
from collections import Counter

from bywhom.core.ask.records.request import KINDS, WEIGHTS
from bywhom.nlp.stems import stems
from evals.cases import cases_of
from evals.corpora import FITTING, HERE, TUNING
from evals.outside import lines_of
from evals.stores import question_of
from evals.weights import write_weights
from evals.word_models import fit_words

# The examples have brackets around what they ask about: a subject, a person, a path or a period.
_PARTICULAR = re.compile(r"\[(.*?)\]")


def asking_words(texts: list[str]) -> list[str]:
    """The stems that are more often part of the way of asking than of what is asked about."""
    outside = Counter(word for text in texts for word in stems(_PARTICULAR.sub(" ", text)))
    inside = Counter(word for text in texts for word in stems(" ".join(_PARTICULAR.findall(text))))
    return sorted(word for word in outside if outside[word] > inside[word])


if __name__ == "__main__":
    rows = [(row["text"], row["label"]) for row in lines_of(HERE / "record_questions" / "teams.jsonl")]
    corpora = [name for name in (*TUNING, *FITTING) if not name.startswith("wikipedia")]
    ordinary = [(question_of(case).text, "other") for name in corpora for case in cases_of(name)[::4]]
    labelled = [(text, _PARTICULAR.sub(r"\1", text), kind) for text, kind in rows + ordinary]
    fitted = fit_words(labelled, KINDS, least_groups=3, strength=4)
    write_weights(WEIGHTS, {"asking": asking_words([text for text, kind in rows if kind != "other"]), **fitted})
