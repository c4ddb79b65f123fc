"""The JavaScript that aget runs in pages."""

from functools import cache
from importlib.resources import files


@cache
def read(name: str) -> str:
    return files(__name__).joinpath(f"{name}.js").read_text(encoding="utf-8")


def with_helper(name: str, helper: str) -> str:
    """The script `name`, which is given the script `helper` as its last argument."""
    return f"(...given) => (\n{read(name)})(...given,\n{read(helper)})"
