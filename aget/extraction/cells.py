"""Keeps text as text in a file that a spreadsheet opens."""

import csv
import re
from typing import Final

# Where a spreadsheet splits at semicolons or tabs too, a bare cell could start another.
QUOTING: Final = csv.QUOTE_NONNUMERIC

# Spreadsheets skip blank space before a formula, and East Asian ones take the full-width signs too.
_FORMULA = re.compile(r"[\s\x00\ufeff]*[=+\-@\uff1d\uff0b\uff0d\uff20]")
# A dash alone stands for no value.
_NUMBER = re.compile(r"-|[+-][$£€¥]?\.?[0-9]+(?:[.,][0-9]+)*(?:[eE][+-]?[0-9]+)?(?: ?[%$£€¥])?")


def as_text(cell: str) -> str:
    """The cell, after an apostrophe if it would be read as a formula. A signed number stays a number."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
