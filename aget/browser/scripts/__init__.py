"""The JavaScript that aget runs in pages."""

from functools import cache
from importlib.resources import files


@cache
def read(name: str) -> str:
    return files(__name__).joinpath(f"{name}.js").read_text(encoding="utf-8")
