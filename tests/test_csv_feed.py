import csv
import io

import pytest
from scrapy.utils.misc import load_object

from aget import settings
from aget.extraction import cells


@pytest.mark.parametrize("cell", ["=1+2", "+A1", "-1+2", "@SUM(A1)", "\t=1", " \r\n=1", "\uff1d1", "- item"])
def test_a_formula_stays_text(cell):
    assert cells.as_text(cell) == f"'{cell}"


@pytest.mark.parametrize(
    "cell", ["", "Tea", "a=b", "-12", "+1,200.50", "-3%", "-.5", "-1e-3", "-$5.00", "-5 €", "-"]
)
def test_other_cells_are_unchanged(cell):
    assert cells.as_text(cell) == cell


def test_no_cell_of_the_feed_is_a_formula():
    file = io.BytesIO()
    exporter = load_object(settings.FEED_EXPORTERS["csv"])(file)
    exporter.export_item({"title": "=1+2", "tags": ["@a", "b"], "raw": b"=1", "index": -1, "content": "a;=1"})
    text = file.getvalue().decode()
    assert list(csv.reader(io.StringIO(text)))[1] == ["'=1+2", "'@a,b", "'=1", "-1", "a;=1"]
    assert '"a;=1"' in text
