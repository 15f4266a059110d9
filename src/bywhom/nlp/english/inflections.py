"""English words without their endings."""

import re
from functools import lru_cache

import Stemmer

_IRREGULAR = {
    form: base
    for base, *forms in map(
        str.split,
        """become became,begin began begun,break broke broken,bring brought,build built,buy bought,child children,
        choose chose chosen choice,come came,die died death,drive drove driven,fall fell fallen,feel felt,fight fought,
        find found,fly flew flown,get got gotten,give gave given,go went gone goes,grow grew grown,hold held,keep kept,
        know knew known,lead led,leave left,lose lost loss,make made,man men,mean meant,meet met,pay paid,run ran,
        say said,see saw seen,sell sold,send sent,speak spoke spoken,spend spent,stand stood,take took taken,
        teach taught,tell told,think thought,win won,woman women,write wrote written,decide decision""".split(","),
    )
    for form in forms
}
_BRITISH = re.compile(r"(?<=\w{3})is(?=(?:e|es|ed|ing|ation|ations)$)")


@lru_cache(maxsize=50_000)
def stem(term: str) -> str:
    # A stemmer must not be shared between threads, and is cheap to make.
    return str(Stemmer.Stemmer("english", 0).stemWord(_BRITISH.sub("iz", _IRREGULAR.get(term, term))))


def is_past(word: str) -> bool:
    """Whether a word looks like a verb's past tense or participle."""
    if word in _IRREGULAR:
        return word not in ("children", "men", "women", "goes", "choice", "death", "loss", "decision")
    return word == "done" or (len(word) > 3 and word.islower() and word.endswith("ed") and not word.endswith("eed"))
