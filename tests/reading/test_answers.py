"""Search that gives the passages themselves, by keywords and by meaning, from an index that follows changes."""

import shutil
import sqlite3

import pytest

from aget.extraction import tokens
from aget.reading.search import index, ranking
from aget.reading.search.database import IndexDatabase
from aget.reading.search.page_index import PageIndex
from aget.reading.search.retrieval import rank_page
from aget.reading.search.semantic.language import is_foreign
from aget.store.collection import Collection
from support.site import page

FILLER = "<p>" + "Other matters are dealt with at some length in this paragraph. " * 12 + "</p>"
REMOVAL = "<p>Remove a directory with all of its files, however deep they lie.</p>"
FILES = (
    f"<title>Files</title><main><h1>Files</h1><h2>Trees</h2>{FILLER * 6}<dl><dt id=rmtree class=sig><code>rmtree(path)</code></dt>"
    f"<dd>{REMOVAL}<pre>rmtree('build')</pre></dd><dt><code>mkdir(path)</code></dt><dd><p>Make a directory.</p></dd></dl></main>"
)
QUESTION = "erase a folder and its files"


@pytest.fixture
def docs(aget, site, tmp_path):
    site["/files"], site["/rain"] = FILES, page("Rain", "/files")
    site["/copy"] = FILES.replace("Files", "Older files").replace("Other", "Further")
    aget("batch", *map(site, ["/files", "/copy", "/rain"]), "--output-dir", tmp_path / "docs")
    return tmp_path / "docs"


def test_the_answer_stands_under_its_headings_and_source_once(aget, site, docs):
    content = aget.data("search", "--manifest", docs, "--query", QUESTION, "--max-tokens", 200)["content"]
    head = content.split("\n\n")[:4]
    assert head[0] in (
        f"## {title} › Trees\nSource: {site(path)}#rmtree"
        for title, path in (("Files", "/files"), ("Older files", "/copy"))
    )
    assert head[1:] == ["`rmtree(path)`", REMOVAL[3:-4], "```\nrmtree('build')\n```"]
    assert content.count("Remove a directory") == 1


@pytest.mark.parametrize("budget", [1, 30, 400])
def test_the_answer_keeps_its_budget(aget, docs, budget):
    content = aget.data("search", "--manifest", docs, "--query", "matters", "--max-tokens", budget)["content"]
    assert 0 < tokens.count(content) <= budget


@pytest.mark.parametrize("content_format", ["markdown", "html"])
def test_a_suggested_command_reads_the_match_within_a_budget(aget, site, tmp_path, content_format):
    site["/"] = FILES
    private = ["--allow-private-content"]
    aget(
        "batch",
        site().replace("//", "//me:pw@"),
        "--output-dir",
        tmp_path,
        "--content-format",
        content_format,
    )
    command = aget.data("search", "--manifest", tmp_path, "--query", QUESTION, *private)["matches"][0][
        "next_command"
    ]
    assert "--max-tokens" in command
    assert "Remove a directory" in aget(*command[1:]).stdout[:300]


def test_several_manifests_are_ranked_together(aget, docs, tmp_path):
    aget(
        "batch",
        "raw:<h1>Tea</h1><p>Brew the leaves in a pot for three minutes.",
        "--output-dir",
        tmp_path / "tea",
    )
    both = ["--manifest", docs, "--manifest", tmp_path / "tea", "--max-tokens", 100]
    assert aget("search", *both, "--query", "how long do leaves brew").stdout.startswith("## Tea")
    assert "rmtree" in aget("search", *both, "--query", QUESTION).stdout


def ranked(folder):
    database = index.open_index(Collection(folder, False))
    return [
        [(hit.page, hit.start, round(hit.score, 6)) for hit in ranking.rank([database], query)]
        for query in (QUESTION, "snow", "rain")
    ]


@pytest.mark.parametrize("later", ["docs", "other"])
def test_the_index_follows_a_since_run_page_by_page(aget, site, docs, monkeypatch, later):
    ranked(docs)
    site["/rain"], site["/new"] = page("Snow"), page("New", "/files")
    folder = docs.with_name(later)
    aget("batch", *map(site, ["/new", "/rain", "/files"]), "--output-dir", folder, "--since", docs)
    read, entries = [], index.PageIndex
    monkeypatch.setattr(index, "PageIndex", lambda text, anchors: read.append(text) or entries(text, anchors))
    followed = ranked(folder)
    assert len(read) == 2
    (folder / ".aget-search.sqlite").unlink()
    assert followed == ranked(folder)
    assert followed[1]


def test_an_index_of_another_version_is_rebuilt(docs):
    with sqlite3.connect(docs / ".aget-search.sqlite") as old:
        old.execute("CREATE TABLE passages (page)")
    assert ranked(docs)[0]


PETS = "\n\n".join(
    f"## Part {number}\n\n{text}"
    for number, text in enumerate(
        [
            "Parcels are sent within two days.",
            "Dogs and cats may stay in every room.",
            "Breakfast is served from seven.",
        ]
    )
)


def test_meaning_finds_an_answer_that_shares_no_word():
    assert rank_page(PETS, {}, "pets allowed") == []
    assert rank_page(PETS, {}, "pets allowed", semantic=True)[0].heading == "Part 1"
    assert rank_page(PETS, {}, "what time could we eat mornings", semantic=True)[0].heading == "Part 2"


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("rollback", "roll back"),
        ("rollback", "when is my work rolled back at night"),
        ("roll back", "rollback"),
        ("rolled back", "why do I see so many rollbacks"),
        ("login", "logged in"),
        ("set up", "setup"),
    ],
)
def test_a_compound_is_found_in_either_spelling(written, asked):
    hits = rank_page(f"{PETS}\n\n## Last\n\nThen comes {written}, as promised.", {}, asked)
    assert hits[0].heading == "Last"


def test_a_word_is_not_split_into_its_opposite():
    assert rank_page("## Limits\n\nIt is not able to fly.", {}, "notable") == []


def index_of(*sentences):
    database = sqlite3.connect(":memory:")
    tables = IndexDatabase(database)
    tables.add(PageIndex("".join(f"## Part\n\n{each}\n\n" for each in sentences), {}))
    tables.finish()
    return database


def test_a_word_counts_no_more_in_the_manual_that_seldom_uses_it():
    about = index_of("Old tables are emptied.", *["Old tables are big."] * 250)
    other = index_of("Old tables are oak wood.", *["Young trees are big."] * 250)
    best = ranking.rank([other, about], "when are old tables emptied")[0]
    assert (best.source, best.start) == (1, 0)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Wie entferne ich ein Paket?", True),
        ("comment supprimer un paquet", True),
        ("¿Cómo borro un paquete?", True),
        ("удалить пакет", True),
        ("apt で削除するには", True),
        ("kubectl rollout undo", False),
        ("café opening hours", False),
        ("value of π", False),
        ("what is the time zone of Los Angeles", False),
        ("```\nfor el in das: un(el)\n```", False),
    ],
)
def test_another_language_is_told_from_english(text, expected):
    assert is_foreign(text) == expected


def test_the_multilingual_model_is_chosen_for_foreign_pages(aget, tmp_path):
    """The English model would be lost here, and the answer lies past the passages that fill up a ranking."""
    filler = "".join(f"## Teil {n}\n\nDer Zug {n} ist auf dem Gleis.\n\n" for n in range(90))
    (tmp_path / "a.md").write_text(f"{filler}## Ende\n\nHunde und Katzen sind in jedem Zimmer erlaubt.")
    question = ["--query", "may dogs stay in the room", "--max-tokens", 30, "--semantic"]
    assert "Hunde" in aget.data("get", (tmp_path / "a.md").as_uri(), *question, "--timeout", 170)["content"]


def test_a_model_in_a_folder_needs_no_hub(aget, tmp_path):
    from aget.reading.search.semantic.preparation import ENGLISH, _downloaded

    (tmp_path / "a.md").write_text(PETS)
    get = ["get", (tmp_path / "a.md").as_uri(), "--query", "pets allowed", "--max-tokens", 16, "--semantic"]
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hub")}
    assert "hf download sentence-transformers/" in aget.error(*get, env=offline)["retry"]
    own = offline | {"AGET_SEMANTIC_MODEL": str(tmp_path / "model")}
    assert "lacks config.json" in aget.error(*get, env=own)["message"]
    shutil.copytree(_downloaded(ENGLISH), tmp_path / "model")
    assert "Dogs and cats" in aget.data(*get, env=own)["content"]


def test_without_the_extra_the_error_gives_the_command(aget, docs, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['onnxruntime'] = None")
    error = aget.error(
        "search", "--manifest", docs, "--query", "rain", "--semantic", env={"PYTHONPATH": str(tmp_path)}
    )
    assert error["code"] == "backend_unavailable"
    assert "-m pip install 'huggingface-hub>=1'" in error["retry"]
