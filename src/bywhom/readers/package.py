"""A ZIP file, opened within the limit on inflation. Office files and books are such packages."""

import io
import zipfile

from lxml import etree

from bywhom.base.errors import InvalidInput
from bywhom.base.text.dates import date_or_none
from bywhom.readers.file import DAMAGED, ENCRYPTED, File

# OpenDocument encrypts its members itself, and says so here.
_MANIFEST = "META-INF/manifest.xml"
_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"


def open_package(file: File) -> zipfile.ZipFile:
    """zipfile never inflates a member past its stated size, so the stated sizes can be trusted as bounds."""
    try:
        package = zipfile.ZipFile(io.BytesIO(file.content))
    except zipfile.BadZipFile as error:
        raise InvalidInput(DAMAGED) from error
    if any(member.flag_bits & 1 for member in package.infolist()):
        raise InvalidInput(ENCRYPTED)
    file.inflation_budget.spend(sum(member.file_size for member in package.infolist()))
    if _MANIFEST in package.namelist() and b"encryption-data" in package.read(_MANIFEST):
        raise InvalidInput(ENCRYPTED)
    return package


def xml(package: zipfile.ZipFile, name: str) -> etree._Element:
    return etree.fromstring(package.read(name), etree.XMLParser(resolve_entities=False, remove_comments=True))


def property_of(root: etree._Element, name: str) -> str | None:
    return (root.findtext(f".//{_DUBLIN_CORE}{name}") or "").strip() or None


def date_and_author(package: zipfile.ZipFile) -> tuple[str | None, str | None]:
    """The date of the last save, and the author. The stated title is not read, as it is mostly the template's."""
    name = next((name for name in ("docProps/core.xml", "meta.xml") if name in package.namelist()), None)
    if name is None:
        return None, None
    root = xml(package, name)
    date = date_or_none(root.findtext(".//{*}modified") or property_of(root, "date"))
    return date and date[:10], property_of(root, "creator") or root.findtext(".//{*}initial-creator")
