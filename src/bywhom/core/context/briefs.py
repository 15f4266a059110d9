"""Claims and conflicts in the words that an agent is given: whole, and with who said them and how sure they are."""

from bywhom.base.records import TEAM, USER, Change, Claim, Conflict
from bywhom.base.records.claims import SUPPORTED

# In characters. A longer quote is left to be read in its source.
_LONGEST_QUOTE = 400


def brief(claim: Claim, quote: bool = False) -> str:
    """With `quote`, it has the words that support it. If those are the statement, that is put in quotation marks."""
    held = (one.quote for one in claim.citations if quote and claim.standing == SUPPORTED and not one.warning)
    words = next((" ".join(one.split()) for one in held if len(one) <= _LONGEST_QUOTE), None)
    lines = [f"{f'“{words}”' if words == claim.statement else claim.statement} [{byline(claim)}]"]
    lines += [f"Quote: “{words}”"] * (words not in (None, claim.statement))
    lines += [f"Warning: {claim.warning}"] * bool(claim.warning)
    lines += [f"Reason: {claim.reason}"] * bool(claim.reason)
    lines += [worded(change) for change in claim.changes]
    lines += [f"Rejected: {one.option}{f' ({one.reason})' if one.reason else ''}" for one in claim.rejected]
    scope = [
        f"{name}: {', '.join(values)}" for name, values in (("About", claim.about), ("Paths", claim.paths)) if values
    ]
    lines += ["; ".join(scope)] * bool(scope)
    return bullet("\n".join(lines))


def conflict_brief(conflict: Conflict) -> str:
    sides = "\n".join(
        brief(side).replace("\n  Warning: " + (side.warning or ""), _other_warnings(side)) for side in conflict.claims
    )
    return bullet(f"{conflict.reason[0].upper()}{conflict.reason[1:]} [conflict {conflict.id[:8]}]\n{sides}")


def byline(claim: Claim) -> str:
    author = f"{claim.agent} for {claim.author}" if claim.agent else ", ".join(claim.authors)
    cited = next((one for one in claim.citations if one.source), None)
    place = cited and cited.source and (cited.locator if cited.source.kind == "code" else cited.source.title)
    if cited and cited.speaker == USER:
        # A transcript's title is the first thing that was typed in it, which may be about anything.
        place = f"what they said in {cited.source.id[:8] if cited.source else 'a conversation'}"
    standing = f"supported by {place}" if claim.standing == SUPPORTED and place else claim.standing
    audience = f", {claim.audience}" * (claim.audience != TEAM)
    return " ".join(f"{claim.id[:8]}, {author}, {(claim.date or 'undated')[:10]}, {standing}{audience}".split())


def worded(change: Change) -> str:
    said = {
        "set": f"Sets {change.entity}.{change.name} = {change.value}",
        "unset": f"Unsets {change.entity}.{change.name}",
        "link": f"Links {change.entity} {change.name} {change.value}",
        "unlink": f"Unlinks {change.entity} {change.name} {change.value}",
        "alias": f"Gives {change.value} the alias {change.entity}",
        "rename": f"Renames {change.entity} to {change.value}",
        "merge": f"Merges {change.entity} into {change.value}",
    }[change.action]
    return f"{said} (since replaced by {change.replaced_by[:8]})" if change.replaced_by else said


def bullet(text: str) -> str:
    """Every line but the first is indented, so that no stored text can pass for a heading or for another item."""
    return "- " + "\n  ".join(line for line in text.splitlines() if line.strip())


def _other_warnings(claim: Claim) -> str:
    others = [part for part in (claim.warning or "").split("; ") if not part.startswith("disputed by ")]
    return f"\n  Warning: {'; '.join(others)}" if others else ""
