"""`--jsonl`: each page's manifest row with its content, which a private page keeps in its file."""

import sys

from aget.envelope import to_json
from aget.items import Page


def print_record(page: Page) -> bool:
    """Tells whether anyone still reads."""
    record = page.row() | {"status_code": page.status_code}
    if not page.sensitive and page.status != "skipped":
        record |= {"page_metadata": page.page_metadata, "content": page.content}
    try:
        sys.stdout.buffer.write(to_json(record).encode() + b"\n")
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        return False
    except OSError as error:
        raise OSError(error.errno, error.strerror, "standard output") from None
    return True
