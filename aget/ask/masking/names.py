"""What a setting's name says about its value."""

import functools
import re

# Every secret name holds one of these, so a search for them finds the few places to look at.
STEMS = ("pass", "pw", "secret", "token", "key", "credential", "auth", "cookie", "salt", "_pat", "psk")

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_ANYWHERE = re.compile(r"\w*(password|passwd|passphrase|secret|token|credential|apikey)s?|pass|pwd?")
_SECRET_AT_END = re.compile(
    r"\w*(pass|pwd)|passcode|auth|authorization|cookie|salt|pat|psk|pin|(access|private|auth)key"
)
_NOT_SECRET = {"bypass", "compass", "oldpwd"}
# A key alone, or one of these kinds, belongs to a table or a keyboard, or is public.
_OPEN_KEYS = re.compile(
    r"(^|primary|foreign|sort|partition|unique|cache|hot|short|prefix|host|public|pub)key$"
)
# A name that ends so says where or how something is used.
_DESCRIPTIVE = frozenset(
    """
    file files path dir folder home root prefix name type kind host hostname server domain port user username
    env environment stage mode level region zone bucket project database db schema driver engine adapter
    connection dialect backend provider model version format length size count limit timeout ttl lifetime
    expiry expires days seconds minutes enabled required policy field label prompt helper command method
    algorithm authentication endpoint url uri editor visual pager browser shell term lang language locale all
    tz timezone theme color colors colours plugins control histcontrol flags ps
    """.split()
)


@functools.lru_cache(maxsize=4096)
def is_secret(name: str) -> bool:
    words = [word for word in _words(name) if word not in _NOT_SECRET]
    if not words or is_descriptive(name):
        return False
    return bool(
        any(map(_SECRET_ANYWHERE.fullmatch, words))
        or words[-2:] == ["key", "data"]
        or _SECRET_AT_END.fullmatch(words[-1])
        or (words[-1] in ("key", "keys") and not _OPEN_KEYS.search("".join(words)))
        or (name.isupper() and "key" in words[1:-1] and "public" not in words)
    )


def is_descriptive(name: str) -> bool:
    return not _DESCRIPTIVE.isdisjoint(_words(name)[-1:])


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]
