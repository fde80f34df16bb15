"""The files that a report can also be saved as: Word, Excel, LaTeX and pictures."""

import io
from collections.abc import Callable, Sequence
from typing import Any

from crimetrics.errors import InputError
from crimetrics.report.document import Document
from crimetrics.report.file_names import EXPORTED
from crimetrics.report.latex import latex_file
from crimetrics.report.table import Table

LONGEST_SHEET_NAME = 31


def excel_file(document: Document) -> bytes:
    """A sheet per table, with unrounded numbers and each interval's ends in columns of their own."""
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True, "text_wrap": True})
        for number, table in enumerate(document.tables, 1):
            name = "".join(letter if letter.isalnum() else " " for letter in table.name)
            sheet = book.add_worksheet(f"{number} {name}"[:LONGEST_SHEET_NAME])
            sheet.write_string(0, 0, table.title, book.add_format({"bold": True}))
            records = table.records()
            for column, (key, heading, form) in enumerate(_spreadsheet_columns(table, records)):
                cells = [record[key] for record in records]
                width = max([12, *(len(cell) + 2 for cell in cells if isinstance(cell, str))])
                sheet.set_column(column, column, min(width, 60), book.add_format({"num_format": form}))
                # Only write_string never reads a text as a formula or a link.
                sheet.write_string(1, column, heading, bold)
                for row, cell in enumerate(cells, 2):
                    if isinstance(cell, str):
                        sheet.write_string(row, column, cell)
                    elif cell is not None and abs(cell) < float("inf"):
                        sheet.write(row, column, cell if isinstance(cell, bool) else float(cell))
            sheet.write_string(len(records) + 3, 0, table.note)
        sheet = book.add_worksheet("Notes")
        sheet.set_column(0, 0, 120, book.add_format({"text_wrap": True}))
        references = [work.entry.replace("*", "") for work in document.references]
        prose = [*document.answer, document.basis, *document.notes, *document.methods, *references]
        for row, text in enumerate(prose):
            sheet.write_string(row, 0, text)
    return buffer.getvalue()


def _spreadsheet_columns(table: Table, records: Sequence[dict[str, Any]]) -> list[tuple[str, str, str]]:
    columns = []
    for field in table.fields:
        decimals = "0." + "0" * (3 if field.digits is None else field.digits)
        forms = {"text": "General", "count": "0", "percent": "0.0%", "p": '[<0.001]"<0.001";0.000'}
        form = forms.get(field.style, decimals.rstrip("."))
        columns.append((field.key, field.heading, form))
        if records and f"{field.key}_low" in records[0]:
            columns += [(f"{field.key}_{end}", f"{field.heading}: {end}", form) for end in ("low", "high")]
    return columns


def _word_file(document: Document) -> bytes:
    from crimetrics.report.word import word_file

    return word_file(document)


CONTENTS: dict[str, Callable[[Document], list[bytes]]] = {
    "docx": lambda document: [_word_file(document)],
    "xlsx": lambda document: [excel_file(document)],
    "tex": lambda document: [latex_file(document)],
    "svg": lambda document: document.svg,
    "png": lambda document: document.png,
}


def exported(document: Document, forms: Sequence[str]) -> dict[str, bytes]:
    files = {}
    for form in forms.split(",") if isinstance(forms, str) else forms:
        if form not in EXPORTED:
            raise InputError(f"Cannot export as {form!r}. Choose from: {', '.join(EXPORTED)}.", "export")
        for number, content in enumerate(CONTENTS[form](document), 1):
            files[EXPORTED[form].replace("*", str(number))] = content
    return files
