"""Changes that keep JSON whole, and so reach the code behind the decoder."""

import json

_ODD = [None, True, 0, -1, 1.5, 2**53, 2**64, 1e308, "", " ", "\x00", "\ud83d", "*", "[", "../a", "a/b", "x" * 3000]
_ODD += ["0000", "9999-12-31", "2026-02-30", "2026-13", "0001-01-01T00:00:00+23:00", "NaN", [], {}, [[]], [None], [""]]
_FIELDS = "date since expires review status reason target name value path speaker text into page source claim".split()


def in_json(content, chance):
    """None if it is neither JSON nor lines of that."""
    try:
        records = [json.loads(content)]
    except (ValueError, RecursionError):
        try:
            records = [json.loads(line) for line in content.splitlines()]
        except (ValueError, RecursionError):
            return None
    for _ in range(chance.randint(1, 6)):
        if not (places := list(_places(records))):
            return None
        (holder, key), (donor, other) = chance.choice(places), chance.choice(places)
        value = json.loads(json.dumps(chance.choice(_ODD) if chance.random() < 0.6 else donor[other]))
        if (way := chance.random()) < 0.15:
            del holder[key]
        elif way < 0.3 and isinstance(holder, dict):
            holder[chance.choice([*_FIELDS, str(other)])] = value
        else:
            holder[key] = value
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()


def repeated(content, chance):
    """A few bytes, many times over, which is what shows a pattern that takes quadratic time."""
    start = chance.randrange(len(content) + 1)
    piece = content[start : start + chance.randint(1, 8)]
    return content[:start] + piece * (20_000 // max(1, len(piece))) + content[start:]


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])
