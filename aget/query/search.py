"""`aget search` and `aget search-page`."""

import re
import shlex
from collections import Counter

from aget import urls
from aget.envelope import Json, Result, present
from aget.extraction import literal
from aget.jobs.query import SearchJob
from aget.query import index, omitted, outline, terms
from aget.query.ranking import Hit, rank_page
from aget.store import derived, runs
from aget.store.collection import Collection

# Each further section of a page counts this much less, so that no page crowds out the rest.
REPEAT_DISCOUNT = 0.5
# Past this many, a page's sections come after those of every other page.
LEADING_SECTIONS = 3
# A page that keeps returning to the subject is more likely to be about it.
SUPPORT_SHARE, SUPPORTING_PASSAGES = 0.1, 3
MAX_HEADING_CHARS = 200
MIN_STEM_CHARS = 4


def search(job: SearchJob) -> Result:
    matches, source = _in_page(job) if job.artifact else _in_collection(job)
    summary = {"query": job.query, "matches": len(matches), "max_results": job.max_results}
    data = {"summary": summary, "source": source, "matches": matches}
    extra = {"extractor": "aget-search-page"} if job.artifact else {}
    command = "search-page" if job.artifact else "search"
    return derived.store(command, "search", data, _markdown(matches), job.output, source | extra)


def _in_page(job: SearchJob) -> tuple[list[Json], Json]:
    page = runs.find_page(job.artifact or "")
    page.check_consent(job.allow_private_content)
    content = page.markdown()
    text = omitted.appended(content, omitted.searchable(page.omitted()))
    hits = _best_of_each_section(rank_page(text, page.anchors(), job.query, len(content)))[: job.max_results]
    sections = outline.sections(text, len(content))
    source = {
        "artifact": page.name,
        "url": page.url,
        "final_url": page.final_url,
        "sensitive": page.sensitive,
    }
    matches: list[Json] = [_match(hit, text, job) | {"section_id": sections[hit.section].id} for hit in hits]
    for match in (match for match in matches if match["char_start"] >= len(content)):
        match.update(omitted=True, char_start=0, char_end=match["char_end"] - match["char_start"])
    return matches, source


def _in_collection(job: SearchJob) -> tuple[list[Json], Json]:
    assert job.manifest is not None
    collection = Collection(job.manifest, job.allow_private_content)
    matches = []
    for hit in across_pages(index.search(collection, job.query))[: job.max_results]:
        page = collection.page(hit.page)
        url = page.shown_url
        if hit.anchor and not urls.route(url):  # An anchor would take the route's place.
            url = f"{urls.without_fragment(url)}#{hit.anchor}"
        where = {"url": url, "item": hit.page, "page": page.name, **present(title=page.title)}
        matches.append(where | _match(hit, page.markdown(), job))
    source = {
        "manifest": str(collection.path),
        "pages": len(collection.rows),
        "sensitive": collection.sensitive,
    }
    return matches, source


def across_pages(hits: list[Hit]) -> list[Hit]:
    scores: dict[int, list[float]] = {}
    for hit in hits:
        scores.setdefault(hit.page, []).append(hit.score)
    repeats: Counter[int] = Counter()
    leading: list[Hit] = []
    further: list[Hit] = []
    for hit in _best_of_each_section(hits):
        support = SUPPORT_SHARE * sum(scores[hit.page][1 : 1 + SUPPORTING_PASSAGES])
        weighed = hit._replace(score=(hit.score + support) * REPEAT_DISCOUNT ** repeats[hit.page])
        (leading if repeats[hit.page] < LEADING_SECTIONS else further).append(weighed)
        repeats[hit.page] += 1
    floor = min((hit.score for hit in leading), default=0)
    scale = min(1, REPEAT_DISCOUNT * floor / max((hit.score for hit in further), default=1))
    ranked = [*leading, *(hit._replace(score=hit.score * scale) for hit in further)]
    return sorted(ranked, key=lambda hit: (-hit.score, hit.page, hit.section))


def _best_of_each_section(hits: list[Hit]) -> list[Hit]:
    best: dict[tuple[int, int], Hit] = {}
    for hit in hits:
        best.setdefault((hit.page, hit.section), hit)
    return list(best.values())


def _match(hit: Hit, text: str, job: SearchJob) -> Json:
    return {
        "section_id": f"section-{hit.section + 1}",
        "heading": hit.heading[:MAX_HEADING_CHARS],
        "score": float(f"{hit.score:.4g}"),
        "snippet": _snippet(text, hit, job),
        "char_start": hit.section_start,
        "char_end": hit.section_end,
    }


def _snippet(text: str, hit: Hit, job: SearchJob) -> str:
    """The stretch of the section that holds most of the query's words, near the best passage."""
    spans = ((hit.section_start, hit.start), (hit.start, hit.end), (hit.end, hit.section_end))
    before, passage, after = (outline.plain(text[start:end]) for start, end in spans)
    words = " ".join(filter(None, (before, passage, after))).lstrip("# ")
    low = max(0, len(words) - len(after) - len(passage) - 1)
    stems = [word[: max(MIN_STEM_CHARS, len(word) - 3)] for word in terms.keywords(job.query)]
    pattern = re.compile("|".join(map(re.escape, [job.query.strip(), *stems])), re.IGNORECASE)
    found = list(pattern.finditer(words, low, low + len(passage) + 1))
    size = job.context_chars

    def near(first: re.Match[str]) -> list[re.Match[str]]:
        return [
            other for other in found if first.start() <= other.start() and other.end() <= first.start() + size
        ]

    best = max(map(near, found), key=lambda hits: sum(map(len, {h[0].lower() for h in hits})), default=[])
    middle = (best[0].start() + best[-1].end()) // 2 if best else found[0].start() if found else low
    start = max(0, min(middle - size // 2, len(words) - size))
    opening, closing = "..." if start else "", "..." if start + size < len(words) else ""
    return opening + words[start : start + size].strip() + closing


def _markdown(matches: list[Json]) -> str:
    lines = []
    for number, match in enumerate(matches, start=1):
        where = (
            f"{match['url']} (aget read {shlex.quote(match['page'])} --section {match['section_id']})"
            if "url" in match
            else match["section_id"]
        )
        lines.append(
            f"{number}. **{literal.text(match['heading'])}** {where}\n   {literal.text(match['snippet'])}"
        )
    return "\n".join(lines) or "No matches."
