"""Excel and OpenDocument spreadsheets. A formula is read as the value that was last saved for it."""

import datetime
import io
from collections.abc import Iterator
from decimal import Decimal

import python_calamine

from bywhom.base.errors import InvalidInput
from bywhom.readers.file import ENCRYPTED, File, Item
from bywhom.readers.tables import tabulate


def read(file: File) -> Iterator[Item]:
    try:
        book = python_calamine.load_workbook(io.BytesIO(file.content))
    except python_calamine.PasswordError as error:
        raise InvalidInput(ENCRYPTED) from error
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == python_calamine.SheetTypeEnum.WorkSheet]
    sheets = ((name, book.get_sheet_by_name(name).to_python(skip_empty_area=False)) for name in names)
    yield tabulate(((name, ([_format_cell(cell) for cell in row] for row in rows)) for name, rows in sheets), ".")


def _format_cell(cell: object) -> str:
    if isinstance(cell, float):
        # Excel keeps 15 digits; more would show the noise of binary fractions.
        return f"{Decimal(f'{cell:.15g}'):f}"
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return str(cell)
