"""OpenDocument text. Its elements are renamed to HTML's, and read as a page."""

from collections.abc import Iterator
from zipfile import ZipFile

from lxml import etree

from bywhom.readers import html
from bywhom.readers.file import File, Item
from bywhom.readers.layout import converted
from bywhom.readers.package import date_and_author, xml

_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_AS_HTML = {
    "p": "p",
    "list": "ul",
    "list-item": "li",
    "line-break": "br",
    "table": "table",
    "table-row": "tr",
    "table-cell": "td",
    "covered-table-cell": "td",
}
# Deleted text, and the marks of notes, are not part of what a reader sees.
_HIDDEN = ("tracked-changes", "note-citation", "table-of-content", "creator", "date", "binary-data")


def read(file: File, package: ZipFile) -> Iterator[Item]:
    body = next(xml(package, "content.xml").iter("{*}body"))
    for note in list(body.iter("{*}note-body", "{*}annotation")):
        # A note would cut in two the sentence that it stands in.
        note.text, note.tail = f" ({' '.join(''.join(map(str, p.itertext())) for p in note.iter('{*}p'))})", note.tail
        del note[:]
    for element in body.iter(etree.Element):
        name, level = etree.QName(element).localname, element.get(f"{_TEXT}outline-level", "1")
        if name == "h" or element.get(f"{_TEXT}style-name") == "Title":
            element.tag = f"h{level if level in ('1', '2', '3', '4', '5') else 6}"
        else:
            element.tag = "template" if name in _HIDDEN else _AS_HTML.get(name, "span")
        element.text = " " if name in ("s", "tab") else element.text
        element.attrib.clear()
    page = etree.tostring(body, method="html", encoding="unicode")
    yield converted(html.to_markdown(page), None, *date_and_author(package))
