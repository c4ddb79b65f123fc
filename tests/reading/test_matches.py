"""A query shows its exact matches, or says how many it leaves out."""

import random
import re

import pytest

from aget.extraction import tokens
from aget.extraction.document import OmittedPart
from aget.jobs.query import Reading
from aget.reading.selection import FullPage, read

SHAPES = [
    lambda lines: "\n".join(lines),
    lambda lines: "\n\n".join(lines),
    lambda lines: ". ".join(lines),
    lambda lines: " ".join(lines),
    lambda lines: "```ini\n" + "\n".join(lines) + "\n```",
    lambda lines: "\n".join(f"- {line}" for line in lines),
    lambda lines: "| Setting |\n|---|\n" + "\n".join(f"| {line} |" for line in lines),
]


def ask(text, query, max_tokens=None, omitted=()):
    page = FullPage("run-1", "https://h.example/", text, "markdown", {}, False, omitted)
    return read(page, Reading(query=query, max_tokens=max_tokens))


@pytest.mark.parametrize("seed", range(60))
def test_each_exact_match_is_shown_or_counted(seed):
    chance = random.Random(seed)
    words = ["retry", "limit", "limits", "RETRY_LIMITS", "MAX_RETRY_LIMIT", "wait", "queue", "the"]
    blocks = [
        [" ".join(chance.choices(words, k=chance.randint(1, 8))) for _ in range(chance.randint(1, 200))]
        for _ in range(chance.randint(1, 4))
    ]
    count, budget = chance.choice([1, 1, 2, 40]), chance.choice([30, 100, 300, 1000])
    for _ in range(count):
        lines = chance.choice(blocks)
        lines.insert(chance.randint(0, len(lines)), "RETRY_LIMIT = 17")
    text = "\n\n".join(f"## Part {n}\n\n{chance.choice(SHAPES)(lines)}" for n, lines in enumerate(blocks))
    view = ask(text, "RETRY_LIMIT", budget)
    shown, unshown = len(re.findall(r"\bRETRY_LIMIT\b", view.text)), view.described.get("omitted_matches", 0)
    assert shown >= (count if count <= 2 and budget >= 300 else 1)
    assert shown + unshown == count
    assert not unshown or f"{unshown} more exact" in view.step.purpose
    assert tokens.count(view.text) <= budget + 1
    assert view.text.count("```") % 2 == 0


@pytest.mark.parametrize("query", ["what is the value of RETRY_LIMIT here?", "retry limit", '"retry_limit"'])
def test_a_long_block_is_cut_around_the_words(query):
    lines = [f"OPTION_{n} = {n}" for n in range(400)]
    for at in (20, 350, 399):
        assert (
            "LIMIT = 17" in ask("\n".join([*lines[:at], r"RETRY\_LIMIT = 17", *lines[at:]]), query, 60).text
        )


@pytest.mark.parametrize(
    "record",
    [
        "[Boat {0}](https://h.example/{0})\n\n{1}",
        "- [Boat {0}](https://h.example/{0})\n\n  {1}",
        "{1}\n\n[More](https://h.example/{0})",
    ],
)
def test_a_record_keeps_its_own_link(record):
    about = (
        "She is called hull{0}x, and has been looked after well by each of her owners since she was built."
    )
    text = "# Boats\n\n" + "\n\n".join(record.format(n, about.format(n)) for n in range(20))
    for number in range(20):
        for budget in (60, 150, 400):
            shown = ask(text, f"hull{number}x", budget).text
            assert f"hull{number}x" in shown
            assert re.findall(r"hull(\d+)x", shown) == re.findall(r"example/(\d+)", shown)


def test_a_brief_reply_counts_them_too(aget):
    page = (
        "raw:"
        + "<p><code>fsync</code> is named in this paragraph, as it is in each of the others here.</p>" * 9
    )
    data = aget.data("get", page, "--query", "fsync", "--max-tokens", 10, "--brief")
    assert data["content"].startswith("`fsync`")
    assert data["reading"]["omitted_matches"] == 8


def test_menus_count_only_for_what_stands_nowhere_else():
    menus = [OmittedPart("navigation", "Navigation", "- Berths\n- Open 9 to 5 on weekdays\n- Harbour office")]
    text = "# Berths\n\nThe office of the harbour lets berths."
    assert "9 to 5" in ask(text, "open weekdays", omitted=menus).text
    assert "Harbour office" in ask(text, "harbour office", omitted=menus).text
    assert "Navigation" not in ask(text, "berths", omitted=menus).text
