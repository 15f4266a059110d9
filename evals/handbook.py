"""Pages of The Debian Administrator's Handbook as Markdown, from its Debian package."""

import functools
import io
import subprocess
import tarfile
import tempfile
from pathlib import Path

from lxml import html

from bywhom.readers.html import to_markdown


def pages(corpus: dict) -> dict[Path, bytes]:
    with tarfile.open(fileobj=io.BytesIO(_deb(corpus["deb"]))) as archive:
        found = {name: archive.extractfile(f"./{corpus['folder']}/{name}").read() for name in corpus["files"]}
    return {Path(name).with_suffix(".md"): _markdown(page).encode() for name, page in found.items()}


def _markdown(page: bytes) -> str:
    """The last `div` is the text, without the banner and the links to other pages."""
    return to_markdown(html.tostring(html.fromstring(page).xpath("body/div")[-1], encoding="unicode"))


@functools.cache
def _deb(requirement: str) -> bytes:
    """The package's files, as a tar archive."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["apt-get", "download", "-qq", requirement], cwd=folder, check=True)
        return subprocess.check_output(["dpkg-deb", "--fsys-tarfile", next(Path(folder).iterdir())])
