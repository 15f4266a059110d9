"""Bytes to text, in whatever encoding and line ends they were saved with."""

import codecs
import re
from contextlib import suppress

from bywhom.errors import EmptyInput, InvalidInput

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_SIGNATURES = {b"%PDF-": "a PDF", b"PK\x03\x04": "a ZIP or office file", b"{\\rtf": "an RTF file"}
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_SAMPLE = 1 << 16


def decode(content: bytes) -> str:
    for signature, name in _SIGNATURES.items():
        if content.startswith(signature):
            raise InvalidInput(f"it is {name}; save it as Markdown or plain text")
    text = _decoded(content).rstrip("\x00\x1a")
    if len(_CONTROL.findall(text[:_SAMPLE])) > max(1, len(text[:_SAMPLE]) / 100):
        raise InvalidInput("it is binary; only Markdown and plain text can be read")
    return tidy(text)


def tidy(text: str) -> str:
    """Text as it is stored: valid Unicode with \\n line ends, and without a terminal's colour codes."""
    text = text.encode(errors="replace").decode().removeprefix("\ufeff")
    text = re.sub("\r+\n|\r", "\n", text).replace("\x00", "\ufffd")
    text = re.sub("\x1b\\[[0-9;]*m", "", text)
    if not text.strip():
        raise EmptyInput("it is empty")
    return text


def _decoded(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return content.decode(encoding, errors="replace")
    even, odd = (content[n:_SAMPLE:2].count(0) for n in (0, 1))
    if max(even, odd) > len(content[:_SAMPLE]) / 8 and min(even, odd) < max(even, odd) / 10:
        return content.decode("utf-16-be" if even > odd else "utf-16-le", errors="replace")
    with suppress(UnicodeDecodeError):
        return content.decode()
    nearly = content.decode(errors="replace")
    if len(re.findall("[^\x00-\x7f\ufffd]", nearly)) > 2 * nearly.count("\ufffd"):
        return nearly
    return _in_code_page(content)


def _in_code_page(content: bytes) -> str:
    """Detectors guess wildly on a few accents, so Windows' Western page is taken wherever it reads sensibly."""
    western = content.decode("cp1252", errors="replace")
    # Other pages, read as this one, give runs of accented letters or put signs within words.
    garbled = re.findall("[\xa1-\xff]{3}|\ufffd|[a-zA-Z][¹³¾¿¥£¤¦¨¯±¸ƒ†‡ˆ‰‹›˜Ÿ][a-z]", western)
    if len(garbled) <= len(re.findall("[^\x00-\x7f]", western)) / 20:
        return western
    from charset_normalizer import from_bytes

    guess = from_bytes(content[: 16 * _SAMPLE]).best()
    return content.decode(guess.encoding, errors="replace") if guess else western
