"""`--mirror`: a run's pages as a tree of Markdown files that link to each other."""

import contextlib
import errno
import itertools
import os
import posixpath
import re
from pathlib import Path

from aget import urls
from aget.envelope import Json
from aget.errors import io_error, usage_error
from aget.extraction import literal
from aget.items import is_sound
from aget.outputs import mirror_names
from aget.query import outline
from aget.store import files, output_folder

FORMAT = "aget.mirror.v1"
STATE = ".aget-mirror.json"

_LOCK = ".aget-mirror.lock"
_CODE_OR_LINK = re.compile(
    r"\\.|(?<!`)(`++).+?(?<!`)\1(?!`)|\]\((?P<url>https?://(?:[^\s()\\]|\\.|\([^\s()]*+\))++)\)|<(?P<bare>https?://[^\s<>]++)>"
)


def prepare(root: Path) -> None:
    """Fail before anything is fetched, if the folder will not do."""
    _stored_names(files.make_folder(root))
    if not os.access(root, os.W_OK):
        raise io_error(PermissionError(errno.EACCES, "it cannot be written to", str(root)))


def write(root: Path, manifest: Json, folder: Path) -> None:
    """Runs that share a mirror take turns, so that neither loses the other's names."""
    from filelock import FileLock

    with FileLock(files.make_folder(root) / _LOCK, mode=0o600):
        _update(root, manifest, folder)


def _update(root: Path, manifest: Json, folder: Path) -> None:
    """A URL keeps its file from run to run. Only files that aget wrote are replaced or removed."""
    names = _stored_names(root)
    rows = [row for row in manifest["items"] if is_sound(row)]
    pages = {urls.identity(row["final_url"]): row for row in reversed(rows)}
    for row in [*manifest["items"], *manifest.get("unreached", ())]:
        key = urls.identity(row["final_url"] or row["url"])
        if row.get("change") == "gone" and key not in pages and key in names:
            _remove(root, names.pop(key))
    taken = {name.casefold() for name in names.values()}
    for row in rows:
        if (key := urls.identity(row["final_url"])) not in names:
            names[key] = _free_name(root, row["final_url"], taken)
    files.write_json(root / STATE, {"schema_version": FORMAT, "files": names})
    targets = {urls.identity(row["url"]): names[urls.identity(row["final_url"])] for row in rows} | names
    for key, row in pages.items():
        content = output_folder.item_folder(folder, row["index"]) / Path(row["artifacts"]["content"]).name
        path, text = _inside(root, names[key]), _relink(files.read_text(content), names[key], targets)
        if not path.is_file() or files.read_text(path) != text:
            files.write_text(files.make_folder(path.parent) / path.name, text)
    for row in rows:
        row["artifacts"]["mirror"] = str(root / names[urls.identity(row["final_url"])])
    manifest["artifacts"]["mirror"] = str(root)


def _stored_names(root: Path) -> dict[str, str]:
    if not (root / STATE).exists():
        return {}
    with contextlib.suppress(ValueError, LookupError, AttributeError):
        names: dict[str, str] = files.read_object(root / STATE)["files"]
        if all(name.endswith(".md") and "\0" not in name for name in names.values()):
            return names
    raise usage_error(f"{root / STATE} is damaged.", "Mirror into an empty folder.")


def _free_name(root: Path, url: str, taken: set[str]) -> str:
    wanted = mirror_names.name_for(url)
    others = (mirror_names.distinct(wanted, url, attempt) for attempt in itertools.count())
    name = next(
        n
        for n in itertools.chain([wanted], others)
        if n.casefold() not in taken and not os.path.lexists(root / n)
    )
    taken.add(name.casefold())
    return name


def _inside(root: Path, name: str) -> Path:
    if not (root / name).parent.resolve().is_relative_to(root.resolve()):
        raise usage_error(f"{root / name} leads out of the mirror.", "Remove the link on its way.")
    return root / name


def _remove(root: Path, name: str) -> None:
    _inside(root, name).unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # The first folder that is not empty.
        for parent in list(Path(name).parents)[:-1]:
            (root / parent).rmdir()


def _relink(text: str, own_name: str, targets: dict[str, str]) -> str:
    def relative(match: re.Match[str]) -> str:
        url = re.sub(r"\\(.)", r"\1", match["url"] or match["bare"] or "")
        name, fragment = _file_for(url, targets)
        if not name:
            return match[0]
        path = (
            ""
            if name == own_name and fragment
            else posixpath.relpath(f"/{name}", f"/{posixpath.dirname(own_name)}")
        )
        destination = literal.destination(f"{path}#{fragment}" if fragment else path)
        return f"]({destination})" if match["url"] else f"[{literal.text(url)}]({destination})"

    parts, position = [], 0
    for block in (block for block in outline.blocks(text) if block.fence):
        parts += [_CODE_OR_LINK.sub(relative, text[position : block.start]), text[block.start : block.end]]
        position = block.end
    return "".join([*parts, _CODE_OR_LINK.sub(relative, text[position:])])


def _file_for(url: str, targets: dict[str, str]) -> tuple[str | None, str]:
    """The file that a link leads to, if the mirror has it, and the anchor in it."""
    page, _, fragment = url.partition("#")
    if not urls.route(url):
        addresses = [(url, fragment), (page, fragment), (_twin(page), fragment)]
    else:
        bare, anchor = urls.split_route_anchor(url)
        addresses = [(urls.page_address(url), fragment.partition("#")[2]), (bare, anchor)]
        addresses += [] if urls.inner_route(bare) else [(page, anchor)]
    found = ((name, anchor) for address, anchor in addresses if (name := targets.get(urls.identity(address))))
    return next(found, (None, ""))


def _twin(url: str) -> str:
    """A folder and its `index.html` are nearly always one page."""
    return f"{url}index.html" if url.endswith("/") else url.removesuffix("index.html")
