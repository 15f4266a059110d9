"""Small files of each format, made with the libraries that write them where there is one."""

import io
import json
import struct
import zipfile

import docx
import fpdf
import pptx
import xlsxwriter
import xlwt
from PIL import Image, ImageDraw, ImageFont

SENTENCE = "The ferry leaves at dawn"
ROWS = [["Boat", "Seats", "Fare"], ["Puffin", 12, 4.5], ["Gannet", 30, 7.25], ["Skua", 8, 12]]
OFFICE = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "table")
)


def saved(save):
    save(buffer := io.BytesIO())
    return buffer.getvalue()


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, str | bytes) else json.dumps(content))
    return buffer.getvalue()


def pdf(*pages, password=None):
    made = fpdf.FPDF()
    if password:
        made.set_encryption(owner_password=password, user_password=password)
    made.set_font("helvetica", size=14)
    for page in pages:
        made.add_page()
        made.multi_cell(0, text=page) if isinstance(page, str) else made.image(page, w=190)
    return bytes(made.output())


def picture(text=SENTENCE):
    image = Image.new("RGB", (900, 200), "white")
    ImageDraw.Draw(image).text((30, 60), text, "black", ImageFont.load_default(56))
    return image


def word():
    made = docx.Document()
    made.add_heading("Ferries", 0)
    made.add_heading("Timetable", 2)
    paragraph = made.add_paragraph(f"{SENTENCE}.")
    made.add_comment(paragraph.runs, "Not in winter.", "Bo")
    table = made.add_table(len(ROWS), 3)
    for row, values in zip(table.rows, ROWS, strict=True):
        for cell, value in zip(row.cells, values, strict=True):
            cell.text = str(value)
    return saved(made.save)


def slides():
    made = pptx.Presentation()
    for title, body in (("Ferries", "Welcome"), ("Timetable", SENTENCE)):
        slide = made.slides.add_slide(made.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    slide.notes_slide.notes_text_frame.text = "Mention the tides."
    return saved(made.save)


def opendocument(kind, body):
    listing = '<m:file-entry m:full-path="/" m:media-type="x"/>'
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": f'<m:manifest xmlns:m="m">{listing}</m:manifest>',
            "content.xml": f"<office:document-content {OFFICE}><office:body><office:{kind}>{body}</office:{kind}>"
            "</office:body></office:document-content>",
        }
    )


def odt():
    deleted = "<text:tracked-changes><text:p>It leaves at dusk.</text:p></text:tracked-changes>"
    words = "<text:p>The ferry<text:s/>leaves <text:span>at</text:span> dawn.</text:p>"
    return opendocument(
        "text",
        f'{deleted}<text:h text:outline-level="1">Ferries</text:h>'
        f'<text:h text:outline-level="2">Timetable</text:h>{words}',
    )


def ods(rows):
    def cell(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    return opendocument("spreadsheet", f'<table:table table:name="Fleet">{body}</table:table>')


def xlsx(rows):
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as workbook:
        sheet = workbook.add_worksheet("Fleet")
        for n, row in enumerate(rows):
            sheet.write_row(n, 0, row)
    return buffer.getvalue()


def xls(rows):
    sheet = (workbook := xlwt.Workbook()).add_sheet("Fleet")
    for n, row in enumerate(rows):
        for m, value in enumerate(row):
            sheet.write(n, m, value)
    return saved(workbook.save)


def epub():
    items = '<item id="b" href="a%20b.xhtml"/><item id="a" href="z.xhtml"/>'
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="o/book.opf"/></container>',
            "o/book.opf": '<package xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Ferries</dc:title>'
            f'<manifest>{items}</manifest><spine><itemref idref="a"/><itemref idref="b"/></spine></package>',
            "o/z.xhtml": "<html><head><title/></head><body><h1>Preface</h1><p>Welcome.</p></body></html>",
            "o/a b.xhtml": f"<html><body><h1>Timetable</h1><p>{SENTENCE}.</p></body></html>",
        }
    )


def compound(streams):
    """Microsoft's container, at its simplest: each stream is padded to eight sectors, too many for the mini stream."""
    end, free, first = 0xFFFFFFFE, 0xFFFFFFFF, 3

    def entry(name, kind, right, child, start, size):
        wide = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBBIII36xIQ", wide, len(wide), kind, 1, free, right, child, start, size)

    table, entries = [0xFFFFFFFD, 2, end], entry("Root Entry", 5, free, 1, end, 0)
    for n, name in enumerate(streams):
        table += [*range(first + 8 * n + 1, first + 8 * n + 8), end]
        entries += entry(name, 2, n + 2 if n + 1 < len(streams) else free, free, first + 8 * n, 4096)
    head = struct.pack(
        "<8s16x5H6x10I", bytes.fromhex("d0cf11e0a1b11ae1"), 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    parts = [
        head.ljust(512, b"\xff"),
        struct.pack(f"<{len(table)}I", *table).ljust(512, b"\xff"),
        entries.ljust(1024, b"\0"),
    ]
    return b"".join([*parts, *(content.ljust(4096, b"\0") for content in streams.values())])


def outlook():
    said = {"0037": "Ferries", "0C1A": "Ana", "1000": f"{SENTENCE}."}
    sent = struct.pack("<32xIIQ", 0x00390040, 0, (1772445600 + 11644473600) * 10**7)
    texts = {f"__substg1.0_{id}001F": text.encode("utf-16-le") for id, text in said.items()}
    return compound({"__properties_version1.0": sent, **texts})


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)
