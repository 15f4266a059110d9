"""The lists of English words that remain beside the fitted judges. Each is for one idea, and needs no model."""

import re

from bywhom.nlp.english.stems import stem


def _words(alternatives: str) -> re.Pattern[str]:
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
LEANS = _words(r"this|that|these|those|it|they|however|for (?:example|instance)|also|but|so|in this|because|otherwise")
"""An opening word which shows that a sentence cannot be understood without the one before."""
POINTS_BACK = _words(r"it|they|them|th(?:is|at|ese|ose)(?=\W*$|['’]?s\b| is\b)")
LIMIT = re.compile(
    r"\W*(?:but |and |though |however,? |(?:this|that|it)(?: is|'s| applies| holds)? )?"
    r"(?:only|unless|except|provided|providing|as long as|so long as|subject to|assuming|until|not (?:for|in|on|if"
    r"|when)"
    r"|just (?:for|in|on)|(?:does not|doesn't) apply|for [^.,]{1,40} only|on condition|if and only)\b",
    re.IGNORECASE,
)
"""The opening of a condition on the sentence before."""
NOT_SO = re.compile(
    r"to do|removed|unreleased|deprecated|dropped|rejected|out of scope|non-?goals|won['’]t (?:do|fix)|not supported",
    re.IGNORECASE,
)
"""Labels under which a list names what is not, or not yet, the case."""
NOT_IN_FORCE = re.compile(
    r"\bstatus\W{1,6}(proposed|draft|rejected|declined|withdrawn|abandoned|(?:in|under) review|super[sc]eded|deprecated"
    r"|obsolete)\b",
    re.IGNORECASE,
)
OF_A_STATUS = _words(
    r"(?:propos|draft|reject|declin|withdr|abandon|review|status|super[sc]ed|deprecat|obsolete)\w*|was|were"
)
OF_UNDECIDED = _words(r"propos\w+|drafts?|open|pending|undecided|unresolved|awaiting|waiting|review|discussion")
OF_REJECTED = _words(r"reject\w+|declined|abandoned|turned down")
OF_RETIRED = _words(r"super[sc]ed\w+|replaced|deprecated|obsolete|retired|outdated|reverted|withdrawn")
OF_ACCEPTED = _words(r"accepted|approved|active|in force|adopted")
PLAIN_RULE = _words(r"(?:please |we |you must )?(?:always|never)(?! mind)|from now on")
PLAIN_DECISION = _words(r"we(?:['’]ve| have)? (?:decided|agreed|chosen?|settled)")
"""Openings that show a rule or a decision even with no model."""
PROPOSAL = _words(
    r"let['’]s|shall|should|could|can|how about|what about|why not|propos\w+|suggest\w*|like to|want to|['’]ll"
)
REFUSAL = re.compile(
    r"\W*(?:(?:hm+|um+|uh+|oh|well|sorry|actually|honestly|please)\W+)*"
    r"(?:no(?!\w| (?:objection|problem|worr|issue|concern|complaint|doubt|blocker))|nope|nah|never|not\b(?! a problem"
    r"| bad)"
    r"|(?:absolutely|definitely|certainly|let['’]s|I['’]d rather|rather|better|afraid|I['’]m afraid) not|do(?:n['’]t"
    r"| not)\b"
    r"|(?:I|we) (?:do(?:n['’]t| not)|can['’]?t|cannot|won['’]t|should(?:n['’]t| not)|disagree|object)\b|bad idea|veto"
    r"|(?<=-)1\b|hard (?:no|pass)|overkill|too (?:risky|expensive|slow|late|early|much)|rejected|denied|negative"
    r"|(?:[^.?!]{0,60}\W)?(?:keep|leave) (?:it|that|them|things)\b|(?:[^.?!]{0,60}\W)?(?:stick|stay)(?:ing)? (?:with"
    r"|on))",
    re.IGNORECASE,
)
REVISION = _words(
    r"actually|correction|scratch that|I meant?|make (?:that|it)|instead|moved?|changed?|pushed|slip(?:s|ped)"
    r"|rescheduled|postponed|cancell?ed|called off|no longer|my (?:bad|mistake)|oops|typo"
)
VERBS = frozenset(
    map(
        stem,
        """accept add adopt allow apply avoid build choose create delete disable drop enable enforce follow generate
        handle keep make manage move need prefer provide put remove replace require run send set start stay stop store
        support switch take treat update use write""".split(),
    )
)
"""The stems of the verbs with which decisions are titled."""
