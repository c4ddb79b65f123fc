"""Scrapy's CSV feed, in which no page can write a formula."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any

from scrapy import Field
from scrapy.exporters import CsvItemExporter

from aget.extraction import cells


class TextCsvExporter(CsvItemExporter):
    def __init__(self, file: BytesIO, **options: Any) -> None:
        super().__init__(file, **{"quoting": cells.QUOTING, **options})

    def serialize_field(self, field: Mapping[str, Any] | Field, name: str, value: Any) -> Any:
        cell = super().serialize_field(field, name, value)
        if isinstance(cell, bytes):
            cell = cell.decode(self.encoding or "utf-8")
        return cells.as_text(cell) if isinstance(cell, str) else cell
