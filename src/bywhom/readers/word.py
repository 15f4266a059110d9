"""Word files, with their tables, footnotes and comments. Tracked changes are read as if accepted."""

import io
from collections.abc import Iterator
from zipfile import ZipFile

import mammoth

from bywhom.readers import html
from bywhom.readers.file import File, Item
from bywhom.readers.layout import converted
from bywhom.readers.package import date_and_author

_STYLES = "p[style-name='Title'] => h1:fresh\ncomment-reference => sup"


def read(file: File, package: ZipFile) -> Iterator[Item]:
    page = mammoth.convert_to_html(
        io.BytesIO(file.content),
        style_map=_STYLES,
        include_embedded_style_map=False,
        external_file_access=False,
        convert_image=lambda image: [],
    ).value
    yield converted(html.to_markdown(f"<body>{page}</body>"), None, *date_and_author(package))
