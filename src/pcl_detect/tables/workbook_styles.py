"""Opening a workbook without its fonts, fills and borders.

openpyxl refuses a whole workbook for one style that it does not expect, such as an empty fill.
Only the number formats change what a cell means.
"""

import zipfile
from typing import Any, BinaryIO

from openpyxl.reader.excel import ExcelReader
from openpyxl.xml.constants import ARC_STYLE
from openpyxl.xml.functions import fromstring, tostring


class _UnstyledArchive(zipfile.ZipFile):
    def read(self, name: str | zipfile.ZipInfo, pwd: bytes | None = None) -> bytes:
        content = super().read(name, pwd)
        return _number_formats_only(content) if name == ARC_STYLE else content


def load_unstyled(file: BinaryIO, *, results: bool) -> Any:
    """Read-only. With `results`, a formula's cell holds its stored result."""
    reader = ExcelReader(file, read_only=True, data_only=results)
    reader.archive = _UnstyledArchive(file)
    reader.read()
    return reader.wb


def _number_formats_only(stylesheet: bytes) -> bytes:
    root = fromstring(stylesheet)
    root[:] = [*root.findall("{*}numFmts"), *root.findall("{*}cellXfs")]
    for style in root.findall("{*}cellXfs/{*}xf"):
        number_format = style.get("numFmtId", "0")
        style.clear()
        style.set("numFmtId", number_format)
    return bytes(tostring(root))
