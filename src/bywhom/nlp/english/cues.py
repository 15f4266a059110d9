"""The English words by which a text hedges, reports, plans, refuses or limits what it says."""

import re


def _words(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{alternatives})(?!\w)", re.IGNORECASE)


NEGATION = _words(
    r"not|no|never|none|nobody|nothing|neither|nor|cannot|without|\w+n['’]t|unable|forbidden|prohibited|banned"
    r"|disabled?|against|reject\w*|declin\w+|refus\w+|turned down|ruled out"
)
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
LEANS = re.compile(r"(?:this|that|these|those|it|they|however|for (?:example|instance)|also|but|so|in this)\b", re.I)
"""An opening word which shows that a sentence cannot be understood without the one before."""
CONDITION = _words(
    r"only (?:if|when|for|in|on|with|after|during|while|once|to)|(?<!even )(?<!as )if|unless"
    r"|provided(?: that| the| you| we| it)|as long as|so long as|subject to|on condition|assuming|except|pending"
    r"|contingent on|conditional on|^once|once(?= \w+ \w+s\b| the| we| it)"
)
ONLY_THERE = re.compile(r"\b(?:for|in|on|during|to) ((?:[\w-]+ ){1,3})only\b", re.IGNORECASE)
_MODAL = r"(?:must|may|can|cannot|need|needs|requires?|gets?|is|are|go|goes|should|will|shall|ha(?:s|ve) to)\b"
THRESHOLD = re.compile(
    r"^(?:[\w-]+ ){1,4}?((?:above|over|under|below|beyond|exceeding|up to|at least|(?:more|less|\w+er) than)"
    rf" \W?\d[\d,.]*\w*(?: \w+)?) {_MODAL}",
    re.IGNORECASE,
)
"""A threshold that picks out the cases that a rule is for, as in "Orders over $500 need approval"."""
ONLY_THOSE = re.compile(rf"^only ((?:[\w-]+ ){{2,8}}?){_MODAL}", re.IGNORECASE)
WORKING_TIME = _words(r"(?:working|business|work) ?(days?|hours?)|week(days?)")
CONDITIONAL = _words(r"if|unless|except|provided|depend\w*|subject to|conditional\w*|some(?:times)?|certain")
HEDGE = _words(
    r"might|(?-i:may) (?:be|have|well)|could (?:be|have)|probably|possibly|perhaps|maybe|(?<!most )likely|presumably"
    r"|seems?|appears? to|looks like|suspect\w*|(?:I|we) (?:think|believe|guess|assume|reckon|hope)|my guess|not sure"
    r"|unsure|unconfirmed|hopefully|hypothesis|iirc|afaik"
)
HEDGED = _words(
    r"might|may|could|can|probabl\w+|possibl\w+|perhaps|maybe|likely|seem\w*|appear\w*|suspect\w*|think\w*|thought"
    r"|believ\w+|guess\w*|assum\w+|hop\w+|unconfirmed|potential\w*|hypothes\w+|unsure|expect\w*"
)
HEARSAY = _words(
    r"rumou?r\w*|(?:I|we|he|she|they)(?:['’](?:ve|d)| have| had| just)? (?:heard|hear)|^heard|heard (?:that|from)"
    r"|I (?:read|saw) (?:on|that|somewhere)|told (?:me|us)|tells (?:me|us)|(?:I|we)(?: was| were|['’]m|['’]re) told"
    r"|word is|word on|claim(?:s|ed) (?:that|to|the|we|it|they|he|she|their|our)|alleg(?:e[sd]?|edly|ing|ations?)"
    r"|(?:pinch|grain) of salt|supposedly|apparently|reportedly|grapevine|speculat\w+|gossip|people (?:say|are saying)"
    r"|(?:someone|somebody) (?:said|says|mentioned)|thinks|believes|insists"
)
REPORT = _words(r"according to|says|said|reports|reported|mentioned|claims|claimed")
UNVERIFIED = _words(
    r"(?:not|n['’]t|yet to|no one has|nobody has)(?: \w+){0,2} (?:verif|confirm|check|test|retest|reproduc|sure"
    r"|seen)\w*"
    r"|\w+n['’]t(?: \w+){0,2} (?:verif|confirm|check|test|retest|reproduc|sure|seen)\w*"
    r"|unverified|unconfirmed|no idea|still (?:check|investigat|look)\w+|I doubt|no evidence"
)
ATTRIBUTED = _words(
    r"rumou?r\w*|hear\w*|told|tell\w*|claim\w*|alleg\w+|suppos\w+|apparently|report\w*|according|sa(?:ys?|id)|think\w*"
    r"|thought|believ\w+|state[sd]|mention\w+|insist\w+|speculat\w+|complain\w+|accus\w+|consider\w+"
)
PLAN = _words(
    r"will|\w+['’]ll|going to|gonna|about to|plan(?:s|ned|ning)? (?:to|on|for)|intend\w* to|aim(?:s|ing)? to|hop\w+ to"
    r"|wants? to|needs? to|should|ought to|let['’]s|scheduled (?:for|to)|due (?:to be|on|by|next)|yet to|meant to"
    r"|supposed to|to-?do|action item|next steps?|to follow|propos(?:e|es|al|ing)|drafted|draft|awaiting"
    r"|waiting (?:for|on)|in review|under review|wip|next (?:week|month|sprint|quarter|year)|tomorrow"
)
PENDING = _words(r"to-?do|action items?|next steps|to follow|awaiting|still waiting|for (?:comments?|signature)")
PLANNED = _words(
    r"will|would|going to|plan\w*|inten\w+|aim\w*|hop\w+|want\w*|need\w*|should|must|schedul\w+|due|yet|propos\w+"
    r"|draft\w*|await\w+|waiting|review\w*|decid\w+|agree\w*|cho(?:se|sen)|settled|picked|ask\w+|expect\w+|suggest\w+"
    r"|offer\w+|promis\w+|announc\w+|assign\w+|to be|set to|next|tomorrow"
)
DONE = _words(r"done|did|finished|completed?|merged|shipped|deployed|landed|fixed|now live|is live|sent|signed")
STATES = "(?:signed|approved|merged|deployed|released|shipped|live|done|finished|completed?|fixed|paid|sent|published)"
UNSETTLED = re.compile(
    r"\bstatus\W{1,6}(proposed|draft|rejected|declined|withdrawn|abandoned|in review|under review)\b", re.IGNORECASE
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
PROPOSAL = _words(
    r"let['’]s|shall|should|could|can|how about|what about|why not|propos\w+|suggest\w*|like to|want to|['’]ll"
)
PROPOSED = _words(r"propos\w+|suggest\w+|ask\w+|offer\w+|wonder\w+|question\w*|wanted")
PARTLY = _words(
    r"most(?:ly)?|some(?:times)?|many|several|a few|usually|often|typically|generally|(?:almost|nearly) \w+"
)
WHOLLY = _words(r"(?<!almost )(?<!nearly )(?:all|every\w*|always|each|entire\w*)")
CLAUSE = re.compile(r";|\s[-–—]\s|,\s+(?=(?:but|and|so|while|whereas|which|though|although)\b)|\s(?=(?:but|because)\b)")
REVISION = _words(
    r"actually|correction|scratch that|I meant?|make (?:that|it)|instead|moved?|changed?|pushed|slip(?:s|ped)"
    r"|rescheduled|postponed|cancell?ed|called off|no longer|my (?:bad|mistake)|oops|typo"
)
TWO_CONDITIONS = re.compile(r"\b(?:after|once|if|when|provided)\b([^,;]+?) and ([^,;]+)", re.IGNORECASE)
RULE = _words(r"you|we|will|can|may|must|gets?|is|are")
RETIRED = re.compile(r"\bstatus\W{1,6}(super[sc]eded|deprecated|obsolete)\b", re.IGNORECASE)
NOT_NOW = _words(
    r"remov\w+|drop\w+|gone|retired|discontinued|used to|task|action|to-?do|outstanding|will|going to|plan\w*|should"
    r"|must|needs?|yet|(?:is|are|has|have|still) to|assigned|coming|upcoming"
)
