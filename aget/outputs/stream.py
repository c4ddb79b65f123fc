"""`--jsonl`: each page's manifest row with its content, which a private page keeps in its file."""

import sys

from aget.envelope import to_json
from aget.items import Page
from aget.reading.results import brief_item


def print_record(page: Page, is_brief: bool = False) -> bool:
    """Tells whether anyone still reads."""
    record = brief_item(page.row()) if is_brief else page.row() | {"status_code": page.status_code}
    if not page.sensitive and page.status != "skipped":
        record |= ({} if is_brief else {"page_metadata": page.page_metadata}) | {"content": page.content}
    try:
        sys.stdout.buffer.write(to_json(record).encode() + b"\n")
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        return False
    except OSError as error:
        raise OSError(error.errno, error.strerror, "standard output") from None
    return True
