"""Finds the secret values in a text, by their shape or by the name that they are given."""

import enum
import re
import string
from collections.abc import Iterable, Iterator

from aget.ask.masking import names

Span = tuple[int, int]

MAX_COLLECTION_CHARS = 10_000


class Kind(enum.Enum):
    DOTENV = enum.auto()
    """Every value is a secret, unless it plainly is not."""
    START_UP = enum.auto()
    """The same, among a shell's commands."""
    SECRETS = enum.auto()
    """The same, in JSON, YAML, TOML or INI."""
    SETTINGS = enum.auto()
    """A value with a random look is a secret too."""
    CODE = enum.auto()
    """Only a quoted value is one; anything else is an expression."""
    TEXT = enum.auto()


def _pattern(text: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(text, re.ASCII | flags)


_QUOTED = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\n]|'')*+')"""
_ARGUMENT = rf"""({_QUOTED}|[^\s"'`\0]+)"""
_SAME_COMMAND = r"\b[^\n|;]{0,300}? "
# Each begins with fixed letters, which a regular expression finds quickly. The group is the secret.
_SHAPES = [
    _pattern(shape)
    for shape in (
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----((?:(?!-----)[\w+/=\s\\:,.-])++)",
        r"Private-Lines: \d+\s+([\w+/=\s]+)\n",
        r"AGE-SECRET-KEY-(\w+)",
        r"""://[^\s:/@"']{0,100}:(?!\d+[/?,])([^\s"'<>]{1,300})@""",
        r"://([\w-]{16,300})@",
        r"://hooks\.slack\.com/\w+/([\w/]+)",
        r"/api/webhooks/\d+/([\w-]+)",
        r"sig(?:nature)?=([\w%+/=-]{16,})",
        r"Signature=([\w%+/=-]{16,})",
        r"Bearer +([\w.~+/=-]{8,})",
        r"eyJ(?<![\w-]eyJ)([\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)",
        r"sk(?<!\wsk)(?:-|_live_|_test_)([\w-]{16,})",
        r"gh[pousr]_(\w{20,})",
        r"github_pat_(\w{20,})",
        r"glpat-([\w-]{16,})",
        r"xox[a-z]-([\w-]{10,})",
        r"AIza([\w-]{30,})",
        r"A[KS]IA([A-Z0-9]{16})\b",
        r"hf_([A-Za-z0-9]{30,})",
        r"npm_([A-Za-z0-9]{30,})",
        r"pypi-(AgE[\w-]{30,})",
        rf"mysql\w*{_SAME_COMMAND}-p{_ARGUMENT}",
        rf"mariadb{_SAME_COMMAND}-p{_ARGUMENT}",
        rf"sshpass +-p *{_ARGUMENT}",
        rf"login{_SAME_COMMAND}(?:-p|password) +{_ARGUMENT}",
        rf"mongo\w*{_SAME_COMMAND}-p +{_ARGUMENT}",
        rf"redis-cli{_SAME_COMMAND}-a +{_ARGUMENT}",
        rf"""curl{_SAME_COMMAND}(?:-[a-zA-Z]*[uU] *|--(?:proxy-)?user[ =])["']?[^\s:]*:([^\s"']+)""",
        rf" pass:{_ARGUMENT}",
        rf"IDENTIFIED BY +({_QUOTED})",
    )
]
_RANDOM = _pattern(r"(?<![\w+/-])[\w+/-]{20,}+={0,2}")
_MIXED_RUN = _pattern(r"(?<![^\W_])(?=[^\W_]*\d)(?=[^\W_]*[a-z])(?=[^\W_]*[A-Z])[^\W_]{16,}")
_DIGEST = _pattern(r"sha\d+-")
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_REST_OF_NAME = _pattern(r"[\w-]{0,60}")
_SEPARATOR = _pattern(
    r"""":\s*(?="[^"\n]*"\s*[,}])"""
    r"""|(?:\\?["'])?\]?[ \t]*(?:=>|[:?]?=(?!=)|:-(?=\S)|:(?=[\s"'\[{]))[ \t]*"""
    # A pair of a name and a value, as in Kubernetes, .NET and PHP.
    r"""|["']?,?\s+["']?value["']?[:=][ \t]*"""
    r"""|(?<=[A-Z])["'], *(?=["'])"""
)
_ELEMENT = _pattern(r">([^<\n]+)</")
_SPACED = _pattern(rf"[ \t]+(?!-){_ARGUMENT}([ \t]*;?\r?$)?", re.MULTILINE)
_ENCLOSED = _pattern(rf"""(?s:\"\"\".{{0,10000}}?\"\"\"|'''.{{0,10000}}?''')|{_QUOTED}|\\"[^"\n]*\\\"""")
_WRAPPED = _pattern(r"""["][^"]{0,10000}"|'[^']{0,10000}'(?=\s)""")
_MEMBER = _pattern(rf"({_QUOTED}|[^\s,:=\[\]{{}}]+)(\s*[:=])?|[\[\]{{}}]")
_BLOCK_MARK = _pattern(r"([|>][+-]?)?[ \t]*(?:#.*)?\r?\n")
_BLOCK_LINE = _pattern(r"([ \t]*)(- +)?([\w.\"'-]+:(?:[ \t]+|(?=\r?$)))?([^\r\n]*)\r?\n?", re.MULTILINE)
_LINE_START = _pattern(r"(?:\S*:)?[\s#;+-]*(?:export +)?[\w.-]*")
_INDENT = _pattern(r"[ \t]*")
_TO_LINE_END = _pattern(r"[^\r\n\0]*")
_BARE = _pattern(r"""(?:[^\s"'`\0&;]|[&;](?![\w ]+=|[\s&]|$))*""")
_SHELL_WORD = r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|\\.|[^\s;])*"""
_VARIABLES = {
    Kind.DOTENV: _pattern(
        r"^(?:\xef\xbb\xbf)?[ \t#]*(?:export +|set +)?([\w.-]+)[ \t]*(?:=|: )[ \t]*"
        r"""("(?:[^"\\]|\\.)*+"(?=\s|\Z)|'[^']*+'(?=\s|\Z)|`[^`]*+`|[^\r\n]*?(?= +#|\r?$))""",
        re.MULTILINE | re.DOTALL,
    ),
    Kind.START_UP: _pattern(
        r"(?:\b(?:setenv|SETUVAR(?: --export)?|set(?: +-[\w-]+)+) +(\w+)[ :]+"
        r"|(?<![^\s;])(?<!alias )([A-Z]\w*)=|\bexport +(\w+)=)"
        rf"({_SHELL_WORD})"
    ),
}
_PLAIN = _pattern(
    r"(?i:true|false|yes|no|on|off|null|nil|none|str|string|bool|int|required|optional|read|write|inherit|)"
    r"|\$\{?[A-Z_][A-Z_\d]*\}?|\$\{[\w.]+\}|\$\(.*|\$?\{\{.*|<[A-Za-z _-]*>|X+|\*+"
)
_ORDINARY = _pattern(
    r"\d{1,5}|[\d.]+\.\d+(:\d+)?|localhost(:\d+)?"
    r"|(~|\.{0,2}/[a-z.]+(?=/|$)|\.|\$\{?[A-Z_]+\}?)([/:][\w./:${}~ -]*)?"
)
_ADDRESS = _pattern(r"[a-z][\w+:]*://")
_IN_ADDRESS = _pattern(r"(?<=[^/]/)([\w:-]{16,})|=([^&;\s]{8,})")
_EXPRESSION = _pattern(r"[a-z_][\w.]*[(\[].*[)\],(]")
_SECTION = _pattern(r"^\[([\w. -]+)\]((?:.*\n(?!\[))*+.*)", re.MULTILINE)
_SETTING = _pattern(rf"""(?<![\w-])([\w-]++)["']? *[:=] *+({_QUOTED}|[^\s\[{{|>][^\r\n]*)""")
_KUBERNETES_DATA = _pattern(r"^ *(?:stringData|data):", re.MULTILINE)


def find(text: str, kind: Kind) -> list[Span]:
    found = [_inside(text, match.span(1)) for shape in _SHAPES for match in shape.finditer(text)]
    found += _named(text, kind)
    if kind in _VARIABLES:
        found += _variables(text, kind)
    if kind not in (Kind.CODE, Kind.TEXT):
        words = (word for word in _RANDOM.finditer(text) if not _DIGEST.match(word[0]))
        found += (word.span() for word in words if _MIXED_RUN.search(word[0]))
    if kind is Kind.SECRETS:
        found += _all_values(text, 0, len(text))
    if kind is Kind.SETTINGS:
        for section in _SECTION.finditer(text):
            if names.is_secret(section[1]):
                found += _all_values(text, *section.span(2))
    if "kind: Secret" in text:
        for data in _KUBERNETES_DATA.finditer(text):
            found += _block(text, data.start(), data.end())
    return [(start, end) for start, end in found if not _PLAIN.fullmatch(text[start:end].strip())]


def masked(text: str, spans: Iterable[Span]) -> str:
    """Lengths and lines stay as they are, and a number in JSON stays one, so that the text still parses."""
    parts, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            value = text[max(start, done) : end]
            is_number = value.isdigit() and text.endswith(('":', '": '), 0, start)
            mask = "1" * len(value) if is_number else re.sub(r"[^\r\n\0]", "X", value)
            parts += [text[done:start], mask]
            done = end
    return "".join(parts) + text[done:]


def _named(text: str, kind: Kind) -> Iterator[Span]:
    lower = text.lower() if text.isascii() else text.translate(_LOWER)
    for stem in names.STEMS:
        end = 0
        while (at := lower.find(stem, end)) >= 0:
            before = text[max(0, at - 60) : at]
            start = at - len(before) + len(before.rstrip(_NAME_CHARACTERS))
            end = _end(_REST_OF_NAME, text, at)
            if names.is_secret(name := text[start:end]) or _is_long_key(text, start, end):
                for span in _values(text, start, end, kind):
                    value = text[slice(*span)]
                    is_folder = name.lower() == "pwd" and value.startswith("/")
                    is_count = "token" in name.lower() and re.fullmatch(r"[\d.]{1,7},?", value)
                    if not (is_folder or is_count or (kind is Kind.TEXT and _EXPRESSION.fullmatch(value))):
                        yield span
                    end = max(end, span[1])


def _is_long_key(text: str, start: int, end: int) -> bool:
    """Most settings that are called a key are a map's or a keyboard's."""
    is_key = text[start:end].lower().endswith("key")
    return is_key and bool(re.match(r"""["']? *[:=] *["']?(?=[\w+/-]*\d)[\w+/-]{12}""", text[end : end + 99]))


def _values(text: str, start: int, end: int, kind: Kind) -> Iterable[Span]:
    """What is given to the secret name that lies from `start` to `end`."""
    lead = text[max(0, start - 200) : start].rpartition("\n")[2]
    begins_line = bool(_LINE_START.fullmatch(lead))
    if lead.endswith("/"):  # A file's name, as in /etc/passwd.
        return []
    if lead.endswith("<") and (element := _ELEMENT.match(text, end)):
        return [element.span(1)]
    if not (separator := _SEPARATOR.match(text, end)):
        if not (spaced := _SPACED.match(text, end)):
            return []
        # Help texts have `--token TOKEN`, or a description after a gap.
        is_help = re.match(r"  | [A-Z_]+(?!\S)", spaced[0])
        is_switch = text.endswith("stdin", 0, end) or text.startswith("--no-", start)
        is_flag = text[start] == "-" and not (is_help or is_switch)
        is_directive = kind is not Kind.CODE and not lead.strip() and spaced[2] is not None
        is_declared = lead.endswith(("ENV ", "setenv ", "WITH ")) or bool(re.search(r"\bset -\w+ $", lead))
        return [_inside(text, spaced.span(1))] if is_flag or is_directive or is_declared else []
    at = separator.end()
    is_in_string = lead.endswith(("'", '"')) and text[end] != lead[-1] and text[end] != "\\"
    if is_in_string and ":" in separator[0]:  # Such as a header in a command line.
        return [(at, at + len(text[at : _end(_TO_LINE_END, text, at)].partition(lead[-1])[0]))]
    if enclosed := _ENCLOSED.match(text, at):
        return [_inside(text, enclosed.span())]
    if kind is Kind.SETTINGS and (wrapped := _WRAPPED.match(text, at)):
        return [_inside(text, wrapped.span())]
    if kind is Kind.CODE and (separator[0] != "=" or not (text[start:end].isupper() or text[start] == "-")):
        return []
    if text.startswith(("[", "{"), at) and not text.startswith("{{", at) and (members := _members(text, at)):
        return members
    if ":" in separator[0] and _BLOCK_MARK.match(text, at):
        return _block(text, start - len(lead), at) if begins_line else []
    if text.startswith(("[]", "{}"), at):
        return []
    if begins_line and kind not in (Kind.CODE, Kind.START_UP) and text[start] != "-":
        return [(at, _end(_TO_LINE_END, text, at))]
    return [(at, at + len(text[at : _end(_BARE, text, at + (text[at : at + 1] in ("'", '"')))].rstrip(",}")))]


def _members(text: str, at: int) -> list[Span]:
    """The values at any depth of a list or a map. None, if it never closes."""
    found: list[Span] = []
    depth = 0
    for member in _MEMBER.finditer(text, at, at + MAX_COLLECTION_CHARS):
        if not member[1]:
            depth += 1 if member[0] in "[{" else -1
            if not depth:
                return found
        elif not member[2]:
            found.append(_inside(text, member.span(1)))
    return []


def _block(text: str, line_start: int, at: int) -> Iterator[Span]:
    """The values in the YAML that is indented under a name."""
    depth = _end(_INDENT, text, line_start) - line_start
    if not (mark := _BLOCK_MARK.match(text, _end(_INDENT, text, at))):
        return
    for line in _BLOCK_LINE.finditer(text, mark.end()):
        if line[0].strip() and len(line[1]) + bool(line[2]) <= depth:
            return
        if mark[1]:
            yield line.end(1), line.end(4)
        elif not names.is_descriptive(line[3] or "") and line[4] not in ("|", "|-", ">", ">-"):
            yield _inside(text, line.span(4))


def _all_values(text: str, start: int, end: int) -> Iterator[Span]:
    for setting in _SETTING.finditer(text, start, end):
        if not names.is_descriptive(setting[1]):
            yield _inside(text, setting.span(2))


def _variables(text: str, kind: Kind) -> Iterator[Span]:
    for match in _VARIABLES[kind].finditer(text):
        *given, _ = match.groups()
        name, (start, end) = "".join(filter(None, given)), _inside(text, match.span(len(given) + 1))
        if names.is_secret(name):
            yield start, end
        elif _ADDRESS.match(text, start):
            parts = _IN_ADDRESS.finditer(text, start, end)
            yield from (part.span(part.lastindex or 0) for part in parts)
        elif not _ORDINARY.fullmatch(text, start, end):
            is_odd_address = name.upper().endswith(("URL", "URI", "CONNECTION")) and end - start > 12
            if is_odd_address or not names.is_descriptive(name):
                yield start, end


def _inside(text: str, span: Span) -> Span:
    """Without its quotation marks."""
    start, end = span
    for quote in ('"""', "'''", '\\"', '"', "'"):
        if end - start >= 2 * len(quote) and text.startswith(quote, start) and text.endswith(quote, 0, end):
            return start + len(quote), end - len(quote)
    return span


def _end(pattern: re.Pattern[str], text: str, at: int) -> int:
    return match.end() if (match := pattern.match(text, at)) else at
