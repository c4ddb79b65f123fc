"""`--max-chars`."""

import bisect
import json

from aget.envelope import to_json


def truncate(content: str, max_chars: int | None, content_format: str) -> str:
    if max_chars is None or len(content) <= max_chars:
        return content
    if content_format != "json":
        return content[:max_chars]
    value = json.loads(content)
    value.pop("data", None)

    def keeping(chars: int) -> str:
        return to_json(value | {"content": value["content"][:chars]})

    # Escapes make characters differ in size. A limit too small for the URL and title leaves just those.
    too_many = bisect.bisect_right(range(max_chars + 1), max_chars, key=lambda chars: len(keeping(chars)))
    return keeping(max(0, too_many - 1))
