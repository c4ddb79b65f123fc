"""Turns text and queries into what SQLite's FTS5 can match: words, whole identifiers and CJK pairs."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

MAX_QUERY_WORDS = 64
QUESTION_WORDS = 4
# FTS5 takes a private-use character for a letter. No query can hold one.
NO_WORD = "\ue000"

# Chinese and Japanese have no spaces, nor has Thai, so each pair of their characters is a term.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]+")
_WORD = re.compile(r"[^\W_]+")
_IDENTIFIER = re.compile(
    r"(?<![\w.-])[-_]*+[^\W_]++(?:(?:[-._]++|::)[^\W_]++)++_*+"  # select_related, os.path, dry-run
    r"|(?<![\w-])(?:_++|--?)[^\W\d_][^\W_]*+_*+"  # __init__, --all, -v
    r"|\b\w(?:\+\+|#)"  # C++
)
_REMARK = re.compile(r"\([^()]*+\)")
_CAPITALS = re.compile(r"\b[A-Z]{2,}\b")
_CAMEL_CASE = re.compile(r"\b[A-Za-z]*?[a-z][A-Z]\w*")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MAY_BE_COMPOUND = re.compile("[a-z]{5,16}")
_VERB_ENDING = re.compile(r"(?:(.)\1)?(?:ed|ing)$|(?<!s)s$")
_SPELLED_OUT = {ord("_"): "0", ord("-"): "1", ord("+"): "2", ord("#"): "3", ord(":"): None}
_FILLERS = frozenset(
    "a an and are as at be by can do does for from has have how i if in is it its me my of on or should "
    "that the there this to was what when where which who why will with you "
    "am into some something could did our we would your".split()
)


def indexable(text: str) -> str:
    text = _normal(text)
    extra = _exact_terms(text) + [_HUMP.sub(" ", name) for name in _CAMEL_CASE.findall(text)]
    return " ".join([text if text.isascii() else _UNSPACED.sub(_pairs_and_last, text), *extra])


def whole(name: str) -> str:
    """One term that matches only this very name."""
    return "".join(words(name))[:80] + "7"


def words(query: str) -> list[str]:
    text = _UNSPACED.sub(lambda run: f" {' '.join(_pairs(run[0]))} ", _normal(query))
    return _WORD.findall(text.lower())[:MAX_QUERY_WORDS]


def keywords(query: str) -> list[str]:
    every = words(query)
    return list(dict.fromkeys([word for word in every if word not in _FILLERS] or every))


def is_question(query: str) -> bool:
    """False for a name: a few words or an identifier, perhaps with a remark in brackets."""
    plain = [word for word in _REMARK.sub(" ", query).split() if not _IDENTIFIER.search(word)]
    return len(plain) >= QUESTION_WORDS or (not query.isascii() and len(keywords(query)) >= QUESTION_WORDS)


def expression(query: str, others: Iterable[str] = ()) -> str | None:
    """Any word matches; identifiers and neighbouring words count extra. Nothing in a query is syntax."""
    if not (every := words(query)):
        return None
    names = _exact_terms(_normal(query))
    pairs = [f"{a} {b}" for a, b in pairwise(every) if a not in _FILLERS and b not in _FILLERS]
    phrases = dict.fromkeys([*keywords(query), whole(query), *names[:MAX_QUERY_WORDS], *pairs, *others])
    return " OR ".join(map(quoted, phrases)) or None


def spellings(query: str) -> dict[str, list[str]]:
    """Each keyword's other spellings: "rollback" for "rolled back", and the reverse. Few of them exist."""
    others: dict[str, list[str]] = {word: [] for word in keywords(query)}
    for word in filter(_MAY_BE_COMPOUND.fullmatch, others):
        cuts = (at for at in range(3, len(word) - 1) if word[:at] not in _FILLERS and word[:at] != "not")
        others[word] += [f"{word[:at]} {word[at:]}" for at in cuts]
    for first, second in pairwise(words(query)):
        if first not in _FILLERS and _MAY_BE_COMPOUND.fullmatch(first + second):
            # "Rolled" keeps its doubled letter, and "logged" does not.
            starts = dict.fromkeys([first, *(_VERB_ENDING.sub(end, first) for end in (r"\1", r"\1\1"))])
            for word in others.keys() & {first, second}:
                others[word] += [start + second for start in starts if len(start) > 1]
    return others


def quoted(phrase: str) -> str:
    # One character of an unspaced script is the start of its pairs.
    return f'"{phrase}"*' if len(phrase) == 1 and _UNSPACED.match(phrase) else f'"{phrase}"'


def _exact_terms(text: str) -> list[str]:
    """Identifiers, and keywords in capitals: LIMIT is not just another form of "limits"."""
    names = [name for found in _IDENTIFIER.findall(text) for name in _whole_names(found)]
    return names + [f"{word}8" for word in _CAPITALS.findall(text)]


def _normal(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text)


def _whole_names(identifier: str) -> list[str]:
    """One term for each name that a tokenizer would split, ending in a digit so that it is never stemmed."""
    parts = identifier.split(".")
    names = [part for part in parts if not part.isalnum()]
    names += ["4".join(parts[at : at + 2]) for at in range(len(parts) - 1)]
    return [name.translate(_SPELLED_OUT).lower() + "9" for name in names if name]


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)] or [run]


def _pairs_and_last(run: re.Match[str]) -> str:
    return f" {' '.join(_pairs(run[0]))} {run[0][-1] if len(run[0]) > 1 else ''} "
