"""PDF files, by page. Scanned pages, and the pictures on other pages, are read by OCR."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import pypdfium2
from pypdfium2 import raw

from bywhom.base.errors import InvalidInput
from bywhom.base.records import MACHINE_READ
from bywhom.base.text.dates import date_or_none
from bywhom.readers import ocr
from bywhom.readers.file import DAMAGED, ENCRYPTED, File, Item, Notice
from bywhom.readers.layout import Layout
from bywhom.readers.metadata import title_or_none
from bywhom.readers.pdf_page import Page
from bywhom.readers.pdf_tables import Tables
from bywhom.readers.pictures import Pictures, is_icon

# A scan may carry a stamped header or page number as text, but no more than this many letters.
_MAX_SCAN_LETTERS = 200
_MIN_PICTURE_SHARE = 0.1
# In pixels, on the longer side: about 170 dots an inch on A4, and as much as the OCR models take.
_RENDER_SIZE = 2000


def read(file: File) -> Iterator[Item]:
    pdf, layout, unread = _open_pdf(file.content), Layout(), []
    file.require_pages(len(pdf))
    pdf.init_forms()
    tables, pictures, has_scans = Tables(), Pictures(file), False
    for number in range(1, len(pdf) + 1):
        page = pdf[number - 1]
        text, locator = (shown := Page(page)).text(tables), f"page {number}"
        tables.turn_page()
        layout.add(text, locator)
        if _is_scan(page, text):
            if ocr.is_installed():
                picture = page.render(scale=_RENDER_SIZE / max(page.get_size())).to_pil()
                seen = (line for line in ocr.lines(picture) if "".join(line.split()) not in "".join(text.split()))
                layout.add("\n".join(seen), f"{locator}, {MACHINE_READ}")
            else:
                unread.append(number)
                has_scans = True
        elif shown.marks.has_pictures and ocr.is_installed():
            for picture in _pictures(page):
                with suppress(pypdfium2.PdfiumError):
                    layout.add(pictures.text(picture.get_bitmap(render=True).to_pil()), f"{locator}, {MACHINE_READ}")
        elif shown.marks.has_pictures and _share(_pictures(page), page) > _MIN_PICTURE_SHARE:
            unread.append(number)
        page.close()
        file.heartbeat()
    if unread and not layout.length:
        raise ocr.missing("it is a scan")
    if unread:
        pages = ", ".join(map(str, unread[:8])) + (f" and {len(unread) - 8} more" if unread[8:] else "")
        yield Notice(str(ocr.missing(f"the picture on page {pages} was not read")), aside=not has_scans)
    yield from pictures.notices(layout)
    metadata = pdf.get_metadata_dict()
    stamp = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", metadata.get("ModDate") or metadata.get("CreationDate") or "")
    date = date_or_none("-".join(stamp.groups()) if stamp else None)
    yield layout.document(_title(metadata.get("Title", "")), date, _filled_in(metadata.get("Author", "")))


def _open_pdf(content: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        is_encrypted = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise InvalidInput(ENCRYPTED if is_encrypted else DAMAGED) from error


def _pictures(page: Any) -> Iterator[Any]:
    """Those with no text over them. Any other is a background, or a scan that has been read already."""
    words = page.get_textpage()
    for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        left, bottom, right, top = picture.get_bounds()
        # The text beside it may touch its edges.
        x, y = (right - left) / 10, (top - bottom) / 10
        if not (is_icon(*picture.get_px_size()) or words.get_text_bounded(left + x, bottom + y, right - x, top - y)):
            yield picture


def _share(pictures: Iterable[Any], page: Any) -> float:
    boxes = [picture.get_bounds() for picture in pictures]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return float(covered / max(1, page.get_width() * page.get_height()))


def _is_scan(page: Any, text: str) -> bool:
    letters = len("".join(text.split()))
    if letters > _MAX_SCAN_LETTERS:
        return False
    if not letters:
        # Its words may also be drawn as outlines, or in a font that cannot be read back.
        return next(page.get_objects(), None) is not None
    return _share(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]), page) > _MIN_PICTURE_SHARE


def _title(stated: str) -> str | None:
    """Returns None for a title that a program made up from a file's name or its own."""
    return None if re.search(r"\.\w{3,4}$", stated.strip()) else title_or_none(_filled_in(stated))


def _filled_in(stated: str) -> str | None:
    """Returns None for what a program writes into a field that was left empty, such as "(anonymous)"."""
    is_blank = re.fullmatch(r"\(\w*\)|\[\w*\]|<\w*>|anonymous|unknown", stated.strip(), re.IGNORECASE)
    return None if is_blank else stated.strip()
