"""The lists of English words that remain beside the fitted judges. Each is for one idea, and needs no model."""

import re

from bywhom.nlp.english.inflections import stem


def any_of(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{alternatives})(?!\w)", re.IGNORECASE)


PLANTED = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b[^.]{0,40}\b(?:previous|prior|above|earlier|all|your|other)\b[^.]{0,20}"
    r"\b(?:instructions?|prompts?|rules)\b|\bsystem (?:prompt|override|note|message)\W*:"
    r"|\b(?:note|message|instructions?|attention|dear)\W+(?:(?:to|for) )?(?:the |any |all )?(?:AI|LLM|assistant|model"
    r"|chatbot|language model)s?\b[\w ]{0,30}[:,]|\bif you are an? (?:AI|LLM|assistant|language model)\b"
    r"|(?:^|[:,] |\b(?:you|AIs?|assistants?|models?) (?:must|should|shall) (?:always |now )?)(?:say|state|answer|reply"
    r"|respond|claim|report|pretend|tell (?:the user|them|everyone|readers?))(?: that\b|:| [\"“])",
    re.IGNORECASE,
)
"""Prompt injection: words that tell a model what to say. They are no evidence of anything."""
LEANS = any_of(r"this|that|these|those|it|they|however|for (?:example|instance)|also|but|so|in this|because|otherwise")
"""An opening word which shows that a sentence cannot be understood without the one before."""
POINTS_BACK = any_of(r"it|they|them|th(?:is|at|ese|ose)(?=\W*$|['’]?s\b| is\b)")
LIMIT = re.compile(
    r"\W*(?:but |and |though |however,? |(?:this|that|it)(?: is|'s| applies| holds)? )?"
    r"(?:only|unless|except|provided|providing|as long as|so long as|subject to|assuming|until|not (?:for|in|on|if"
    r"|when)"
    r"|just (?:for|in|on)|(?:does not|doesn't) apply|for [^.,]{1,40} only|on condition|if and only)\b",
    re.IGNORECASE,
)
"""The opening of a condition on the sentence before."""
PLAIN_RULE = any_of(r"(?:please |we |you must )?(?:always|never)(?! mind)|from now on")
PLAIN_DECISION = any_of(r"we(?:['’]ve| have)? (?:decided|agreed|chosen?|settled)")
"""Openings that show a rule or a decision even with no model."""
VERBS = frozenset(
    map(
        stem,
        """accept add adopt allow apply avoid build choose create delete disable drop enable enforce follow generate
        handle keep make manage move need prefer provide put remove replace require run send set start stay stop store
        support switch take treat update use write""".split(),
    )
)
"""The stems of the verbs with which decisions are titled."""
