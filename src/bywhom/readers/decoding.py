"""Bytes to text, in whatever encoding and line ends they were saved with."""

import codecs
import re
from contextlib import suppress

from bywhom.base.errors import EmptyInput, UnknownFormat

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
# Programs that name these write the larger Windows page.
_WINDOWS_SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932", "ks_c_5601-1987": "cp949"}
_SAMPLE_SIZE = 1 << 16


def decode(content: bytes, declared: str | None = None) -> str:
    """Decodes a whole file into the text that is stored. A binary or empty file is refused."""
    text = as_text(content, declared).rstrip("\x00\x1a")
    if len(_CONTROL.findall(text[:_SAMPLE_SIZE])) > max(1, len(text[:_SAMPLE_SIZE]) / 100):
        raise UnknownFormat("it is binary, and not of a kind that is read")
    return tidy(text)


def tidy(text: str) -> str:
    if not (text := cleaned(text)).strip():
        raise EmptyInput("it is empty")
    return text


def cleaned(text: str) -> str:
    """Valid Unicode with \\n line ends, and without a terminal's colour codes."""
    text = text.encode(errors="replace").decode().removeprefix("\ufeff")
    return re.sub("\x1b\\[[0-9;]*m", "", re.sub("\r+\n|\r", "\n", text).replace("\x00", "\ufffd"))


def unicode_encoding(content: bytes) -> str | None:
    """The encoding that a byte order mark shows, or the zero bytes of UTF-16."""
    if marked := next((encoding for mark, encoding in _BOMS if content.startswith(mark)), None):
        return marked
    even, odd = (content[n:_SAMPLE_SIZE:2].count(0) for n in (0, 1))
    wide = max(even, odd) > len(content[:_SAMPLE_SIZE]) / 8 and min(even, odd) < max(even, odd) / 10
    return ("utf-16-be" if even > odd else "utf-16-le") if wide else None


def as_text(content: bytes, declared: str | None = None) -> str:
    """A declared encoding is often wrong, so valid UTF-8 wins over it, unless it is a 7-bit one such as UTF-7."""
    if marked := unicode_encoding(content):
        return content.decode(marked, errors="replace")
    declared = re.sub(r"-[ie]$", "", (declared or "").lower())
    if "2022" not in declared and declared != "utf-7":
        with suppress(UnicodeDecodeError):
            return content.decode()
    if not declared.startswith(("utf-16", "utf-32")) or b"\x00" in content:
        with suppress(LookupError, ValueError):
            return content.decode(_WINDOWS_SUPERSETS.get(declared, declared))
    lenient = content.decode(errors="replace")
    if len(re.findall("[^\x00-\x7f\ufffd]", lenient)) > 2 * lenient.count("\ufffd"):
        return lenient
    return _decode_legacy(content)


def _decode_legacy(content: bytes) -> str:
    """Detectors guess wildly on a few accents, so Windows' Western page is taken wherever it reads sensibly."""
    western = content.decode("cp1252", errors="replace")
    # Other pages, read as this one, give runs of accented letters or put signs within words.
    garbled = re.findall("[\xa1-\xff]{3}|\ufffd|[a-zA-Z][¹³¾¿¥£¤¦¨¯±¸ƒ†‡ˆ‰‹›˜Ÿ][a-z]", western)
    if len(garbled) <= len(re.findall("[^\x00-\x7f]", western)) / 20:
        return western
    from charset_normalizer import from_bytes

    guess = from_bytes(content[: 16 * _SAMPLE_SIZE]).best()
    return content.decode(guess.encoding, errors="replace") if guess else western
