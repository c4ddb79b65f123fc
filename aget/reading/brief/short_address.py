"""The shortest relative form of an address."""

import re
from os.path import commonprefix

_PARTS = re.compile(r"(https?://[^/?#]+|file://|)(/[^?#]*|)(\?[^#]*|)(#.*|)", re.DOTALL)


class ShortAddresses:
    """Joined to the page's URL, by a browser's rules or by RFC 3986, each gives the whole address again.

    So it does without that URL's query, which can be a secret.
    """

    def __init__(self, page_url: str) -> None:
        parts = _PARTS.fullmatch(page_url)
        self._origin, self._path, self._query = parts.group(1, 2, 3) if parts else ("", "", "")
        self._folder = self._path[: self._path.rfind("/") + 1]

    def of(self, address: str) -> str:
        parts = _PARTS.fullmatch(address)
        if not parts or not self._origin:
            return address
        origin, path, query, fragment = parts.groups()
        # The links of a local file are written as bare paths.
        if (origin or "file://") != self._origin or not path or "//" in path:
            return address
        if path == self._path and not query and not self._query and len(fragment) > 1:
            return fragment
        shortest = min(self._from_folder(path), path, key=len) + query + fragment
        return shortest if shortest.count("(") == shortest.count(")") else address

    def _from_folder(self, path: str) -> str:
        if not self._folder or "//" in self._folder:
            return path
        shared = commonprefix([self._folder, path]).rfind("/") + 1  # noqa: RUF071
        relative = "../" * self._folder.count("/", shared) + path[shared:]
        looks_like_scheme_or_flag = ":" in relative.partition("/")[0] or relative.startswith("-")
        return f"./{relative}" if not relative or looks_like_scheme_or_flag else relative
