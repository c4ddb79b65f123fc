"""Reads the model's replies."""

import re
from typing import NamedTuple

from aget.errors import AgetError, Code

_SHELLS = ("", "sh", "bash", "zsh", "fish", "shell", "powershell", "pwsh", "ps1", "cmd")
_FENCE = re.compile(
    r"^[ \t]*(`{3,}+)[ \t]*+([\w+-]*+)[ \t]*+\n(.*?)(?:^[ \t]*(\1`*)[ \t]*(?=$|<!--)|\Z)",
    re.MULTILINE | re.DOTALL,
)
_MARKER = re.compile(r"<!--\s*(CONTINUE|FINAL|INTERPRET)\s*-->", re.IGNORECASE)


class ModelReply(NamedTuple):
    """`form` is CONTINUE, FINAL or INTERPRET with a command, or ANSWER with words."""

    form: str
    text: str


def read_step(reply: str) -> ModelReply:
    blocks = [block for block in _FENCE.finditer(reply + "\n") if block[2].lower() in _SHELLS]
    if any(not block[4] for block in blocks):
        raise AgetError(
            Code.BACKEND_UNAVAILABLE, "The model's command was cut off, so it was not run.", "Try again."
        )
    if not (blocks := [block for block in blocks if block[3].strip()]):
        if answer := _MARKER.sub(
            "", _FENCE.sub(lambda block: block[0] if block[3].strip() else "", reply)
        ).strip():
            return ModelReply("ANSWER", answer)
        raise AgetError(Code.BACKEND_UNAVAILABLE, "The model's reply was empty.", "Try again.")
    marked = (block for block in blocks if _MARKER.match(reply[block.end() :].lstrip()))
    chosen = next(marked, blocks[0])
    marker = _MARKER.search(reply, chosen.end())
    return ModelReply(marker[1].upper() if marker else "FINAL", chosen[3].strip())
