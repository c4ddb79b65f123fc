"""Reads a file for its secrets."""

import codecs
import os
import re
import stat
from pathlib import Path
from typing import NamedTuple

from aget.ask.masking import names, spans
from aget.ask.masking.spans import Kind

MAX_BYTES = 16 << 20
MAX_KEY_BYTES = 16 << 10

START_UP_NAMES = """
.profile .bashrc .bash_profile .bash_login .bash_aliases .zshrc .zshenv .zprofile .zlogin .kshrc .cshrc
.tcshrc .xprofile .xsessionrc .envrc .exports .extra
""".split()

_DOTENV_NAME = re.compile(r"(.*[._-])?(env|dotenv|flaskenv)([._-].*)?|\.dev\.vars|\.?environment|\.?secrets?")
_DOTENV_LINE = re.compile(r"\s*(#.*|(export +)?[A-Z][A-Z\d_]*=.*|)\s*")
_KEY_SUFFIXES = (".p12", ".pfx", ".jks", ".keystore", ".key", ".p8")
_SETTINGS_SUFFIXES = ".json .jsonc .yaml .yml .toml .ini .cfg .conf .cnf .properties .tfvars .tfstate".split()
_CODE_SUFFIXES = """
.py .pyi .js .mjs .cjs .jsx .ts .tsx .vue .rb .php .pl .pm .go .rs .java .kt .scala .swift .c .h .cc .cpp
.hpp .cs .lua .ex .exs .dart .html .css
""".split()
# Commands run these files, which must work as they are. nsswitch.conf has a line `passwd: files`.
_INSTALLED = re.compile(
    r"/(sys|usr/(s?bin|lib\w*|share|include))/|.*/(lib/python[\d.]+|node_modules)/|/etc/nsswitch\.conf$"
)
# Git's own files must stay whole too. A branch may be called `fix-token`.
_OF_GIT = re.compile(r".*\.git(/(?!(.*/)?(config|credentials)$)|$)")
_ALL_SECRET = re.compile(r"\.?(pgpass|htpasswd)|\.\w+[_-]history|fish_history")
_OF_SECRETS = re.compile(r"(.*[._-])?(secrets?|credentials|passwords|tokens)(\.\w+)*")
_COMMAND_LINE = re.compile(r"/proc/\d+/(task/\d+/)?cmdline")


class FileSecrets(NamedTuple):
    values: list[str]
    masked_copy: bytes


def is_dotenv(name: str) -> bool:
    return bool(_DOTENV_NAME.fullmatch(name.lower())) and not name.endswith(
        (*_CODE_SUFFIXES, *_SETTINGS_SUFFIXES, ".md", ".rst")
    )


def secrets_in(path: str, opened_as: str = "") -> FileSecrets | None:
    """`path` has no links. A link's own name, `opened_as`, may be what marks the file as a dotenv file."""
    is_command_line = bool(_COMMAND_LINE.fullmatch(path))
    if _INSTALLED.match(path) or _OF_GIT.match(path) or (path.startswith("/proc/") and not is_command_line):
        return None
    if not (data := _read(path)):
        return None
    # Latin-1 gives every byte back as it was.
    encoding = "utf-16" if data.startswith(codecs.BOM_UTF16_LE) and not len(data) % 2 else "latin-1"
    text, name = data.decode(encoding, "replace"), Path(path).name
    if _ALL_SECRET.fullmatch(name) or (len(data) <= MAX_KEY_BYTES and _is_all_secret(name, text)):
        found = [(0, len(text.rstrip()))]
    elif is_command_line:
        found = spans.find(text.replace("\0", " "), Kind.START_UP)
    else:
        # A lone CR and a no-break space become their usual forms, of the same length.
        plain = re.sub(r"\r(?!\n)", "\n", text).replace("\xc2\xa0", "  ")
        found = spans.find(plain, _kind(path, {name, Path(opened_as).name}, plain))
    if not found:
        return None
    values = [
        text[start:end].encode(encoding).decode(encoding.replace("latin-1", "utf-8"), "replace")
        for start, end in found
    ]
    return FileSecrets(values, spans.masked(text, found).encode(encoding))


def _read(path: str) -> bytes | None:
    try:
        # Opening a device or a pipe can have an effect, or never end.
        status = os.stat(path)  # noqa: PTH116
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_BYTES:
            return None
        with open(path, "rb") as file:  # noqa: PTH123
            head = file.read(1024)
            may_hold_zeros = path.endswith((*_KEY_SUFFIXES, "/cmdline")) or head.startswith(
                codecs.BOM_UTF16_LE
            )
            return head + file.read(MAX_BYTES) if may_hold_zeros or b"\0" not in head else None
    except OSError:
        return None


def _is_all_secret(name: str, text: str) -> bool:
    """A file of keys, or one with a name such as `token.txt` that holds a single word."""
    if name.endswith(_KEY_SUFFIXES):
        return "-----BEGIN" not in text
    is_one_word = len(text.split()) == 1 and not re.search(r"[=:].*[^=\s]", text)
    return is_one_word and names.is_secret(name)


def _kind(path: str, file_names: set[str], text: str) -> Kind:
    suffix = Path(path).suffix.lower()
    is_start_up = any(
        name.startswith(tuple(START_UP_NAMES)) or f".{name}" in START_UP_NAMES for name in file_names
    )
    if is_start_up or suffix in (".fish", ".zsh") or "fish_variables" in file_names or "/etc/profile" in path:
        return Kind.START_UP
    if any(map(is_dotenv, file_names)) or "/environment.d/" in path:
        return Kind.DOTENV
    if suffix in _CODE_SUFFIXES:
        return Kind.CODE
    if suffix in _SETTINGS_SUFFIXES and any(map(_OF_SECRETS.fullmatch, file_names)):
        return Kind.SECRETS
    # The system describes itself in the same form, as in /etc/os-release.
    if not path.startswith(("/etc/", "/run/")) and all(
        map(_DOTENV_LINE.fullmatch, text[:20_000].split("\n")[:100])
    ):
        return Kind.DOTENV
    return Kind.SETTINGS if suffix in (*_SETTINGS_SUFFIXES, ".sh", "") else Kind.TEXT
