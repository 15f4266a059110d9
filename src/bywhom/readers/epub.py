"""EPUB books, by chapter in reading order."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote
from zipfile import ZipFile

from bywhom.base.errors import InvalidInput
from bywhom.base.text.dates import date_or_none
from bywhom.readers import html
from bywhom.readers.file import File, Item
from bywhom.readers.layout import converted
from bywhom.readers.package import property_of, xml

_ENCRYPTION_FILE = "META-INF/encryption.xml"


def read(file: File, package: ZipFile) -> Iterator[Item]:
    contents = next(xml(package, "META-INF/container.xml").iter("{*}rootfile")).get("full-path", "")
    book = xml(package, contents)
    places = {item.get("id"): unquote(item.get("href", "")) for item in book.iter("{*}item")}
    order = (places.get(reference.get("idref"), "") for reference in book.iter("{*}itemref"))
    names = [posixpath.normpath(posixpath.join(posixpath.dirname(contents), place)) for place in order if place]
    # Fonts are often encrypted in a book that is not.
    locked = xml(package, _ENCRYPTION_FILE).iter("{*}CipherReference") if _ENCRYPTION_FILE in package.namelist() else ()
    if {unquote(reference.get("URI", "")) for reference in locked} & set(names):
        raise InvalidInput("it is encrypted (DRM)")
    chapters = (html.to_markdown(html.decode_markup(package.read(name))) for name in dict.fromkeys(names))
    title = property_of(book, "title") or file.name
    text = "\n\n".join([f"# {' '.join(title.split())}", *filter(None, chapters)])
    document = converted(text, title, date_or_none(property_of(book, "date")), property_of(book, "creator"))
    yield replace(document, title=title)
