"""Regular expressions that are compiled on first use. Compiling them all would cost more than most pages."""

import re
from typing import Any, cast


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        vars(self)[name] = found = getattr(re.compile(self.pattern, self._flags), name)
        return found


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """It has a pattern's methods, but the functions of `re` do not take it."""
    return cast("re.Pattern[str]", _Lazy(pattern, flags))
