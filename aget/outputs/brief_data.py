"""The envelope's `data` under `--brief`: what an agent acts on. The run's files keep the rest."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from aget import urls
from aget.envelope import Json, Result, present, to_json
from aget.extraction.media_types import is_prose

FOLLOW = "aget get LINK --base URL"
FOLLOW_ANY = f"{FOLLOW}; --links short gives every link"
MAX_TITLE_CHARS = 80
MAX_LABEL_CHARS = 40
MATCHES_BESIDE_CONTENT = 3
# With the envelope's own keys this stays under 600 characters.
MAX_PAGE_CHARS = 430

_ITEM_KEYS = ("index", "url", "status", "title", "reason", "error", "warnings", "doubt", "change")
_MATCH_DETAILS = ("score", "char_start", "char_end", "item")


def briefly(result: Result) -> Result:
    data = {"brief": True, **_of_any(result.data)}
    is_data_printed = result.text[:1] == "{" and result.text == to_json(result.data, indent=2)
    return replace(result, data=data, text=to_json(data, indent=2) if is_data_printed else result.text)


def of_item(row: Json) -> Json:
    """A manifest's row."""
    item = _only(row, [*_ITEM_KEYS, "duplicate_of"])
    item |= present(final_url=(row.get("final_url") != row["url"] and row.get("final_url")) or None)
    return item | present(tokens=row.get("usage", {}).get("estimated_tokens"), **_age(row))


def _of_any(data: Json) -> Json:
    """By what it holds, since a crawl can end in a search's reply."""
    for key, shorten in (("matches", _search), ("items", _pages), ("links", _map), ("records", _records)):
        if key in data:
            return shorten(data)
    if "content_format" in data:
        return _page(data)
    return _bundle(data) if "summary" in data else _open_page(data)


def _open_page(data: Json) -> Json:
    """Of `browse read`, whose links are followed in the browser."""
    reading = present(**_only(data["reading"], ("total_tokens", "next_command")))
    return _only(data, ("url", "content")) | present(reading=reading)


def _page(data: Json) -> Json:
    url = data.get("final_url") or data["url"]
    title = (data.get("page_metadata") or {}).get("title") or ""
    status, artifacts = data.get("status_code"), data.get("artifacts", {})
    is_in_file = "content" not in data or Path(artifacts.get("content", "")).parent.name not in (
        "",
        data["run_id"],
    )
    page = present(
        run_id=data["run_id"],
        url="raw:" if urls.is_raw(url) else url,
        redirected=(urls.is_http(data["url"]) and _is_elsewhere(data["url"], url)) or None,
        status_code=None if status == 200 else status,
        sensitive=data["sensitive"] or None,
        **_age(data),
        truncated=data.get("limits", {}).get("truncated") or None,
        reading=present(**_only(data.get("reading", {}), ("total_tokens", "next_command"))),
        artifacts=_only(artifacts, ("content", "debug") if is_in_file else ("debug",)),
        follow=("base" in data and FOLLOW_ANY) or None,
        raw=data.get("raw"),
    )
    if not is_prose(data.get("content_type", "text/html")):
        page |= present(next_url=(data.get("page_metadata") or {}).get("next_url"))
    omitted = data.get("omitted", {})
    parts = [part | {"label": part["label"][:MAX_LABEL_CHARS]} for part in omitted.get("parts", [])]
    if parts:
        page["omitted"] = {"tokens": omitted["tokens"], "parts": parts}
    if title and "content" in data:
        page["title"] = title[:MAX_TITLE_CHARS]
    for _ in _give_way(page):
        if len(to_json(page)) <= MAX_PAGE_CHARS:
            break
    return page | _only(data, ("content",))


def _give_way(page: Json) -> Iterator[None]:
    """Removes one thing after another, the least needed first."""
    yield
    page.pop("title", None)
    yield
    while len(parts := page.get("omitted", {}).get("parts", [])) > 1:
        parts.pop()  # `--section omitted` gives them all.
        yield
    page.get("reading", {}).pop("total_tokens", None)
    yield
    if "follow" in page:
        page["follow"] = FOLLOW
        yield
        del page["follow"]


def _is_elsewhere(asked: str, final: str) -> bool:
    return urls.without_fragment(urls.resolve(None, asked) or asked) != urls.without_fragment(final)


def _pages(data: Json) -> Json:
    summary = {key: value for key, value in data["summary"].items() if value and key != "scope"}
    counts = _only(data["summary"], ("succeeded", "failed"))
    first = next((row for row in data["items"] if row["status"] == "ok"), None)
    return {
        "run_id": data["run_id"],
        "summary": summary | counts,
        "artifacts": _without(data["artifacts"], ("markdown",)),
        **((first and {"read": _how_to_read(first)}) or {}),
        "items": [of_item(row) for row in data["items"]],
    }


def _how_to_read(row: Json) -> list[str]:
    """An example: the folder of each other item has that item's index."""
    return ["aget", "read", str(Path(row["artifacts"]["content"]).parent), "--brief"]


def _map(data: Json) -> Json:
    return {
        "run_id": data["run_id"],
        "url": "raw:" if urls.is_raw(url := data["source"]["final_url"]) else url,
        **present(follow=("base" in data and FOLLOW) or None, **_age(data["source"])),
        "summary": _without(data["summary"], ("scope",)),
        "links": [_only(link, ("url", "text")) for link in data["links"]],
    }


def _search(data: Json) -> Json:
    matches, details = data["matches"], [*_MATCH_DETAILS]
    if data.get("content"):  # It has the passages themselves, so a match only says how to read on.
        matches, details = matches[:MATCHES_BESIDE_CONTENT], [*details, "snippet", "title"]
    if all("next_command" in match for match in matches):
        details.append("page")
    source = data.get("source", {})
    found = _without(data, ("schema_version", "summary", "source", "artifacts", "items", "start_url"))
    found |= present(source=_only(source, ("artifact", "final_url")))
    if urls.is_raw(source.get("final_url", "")):
        found["source"]["final_url"] = "raw:"
    if "items" in data:
        found |= _without(_pages(data), ("items", "read"))
    found |= {"matches": [_without(match, details) for match in matches]}
    return found | ({"follow": FOLLOW_ANY} if "](" in data.get("content", "") else {})


def _records(data: Json) -> Json:
    urls_shown = ("raw:" if urls.is_raw(r["final_url"]) else r["final_url"] for r in data["records"])
    records = zip(urls_shown, data["records"], strict=True)
    return {"records": [{"url": url, "values": record["values"]} for url, record in records]}


def _bundle(data: Json) -> Json:
    return {"summary": data["summary"], "artifacts": _only(data["artifacts"], ("content",))}


def _age(page: Json) -> Json:
    cache = page.get("cache") or {}
    return {"cache_age_seconds": cache["age_seconds"]} if cache.get("status") == "hit" else {}


def _only(values: Json, keys: Collection[str]) -> Json:
    return {key: values[key] for key in keys if key in values}


def _without(values: Json, keys: Collection[str]) -> Json:
    return {key: value for key, value in values.items() if key not in keys}
