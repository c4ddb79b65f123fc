import os

import pytest

from support.site import page


@pytest.fixture
def old_runs(home):
    """Four runs of 1,000 bytes, the first of them the oldest."""
    for day in range(4):
        (folder := home / "runs" / f"run-1-{day}").mkdir(parents=True)
        (folder / "metadata.json").write_text('{"ok": true}'.ljust(1000))
        os.utime(folder, (day * 86_400, day * 86_400))


def test_list_inspect_and_delete_leave_external_files(aget, site, home, tmp_path):
    site["/"], output = page("Home"), tmp_path / "new" / "page.md"
    run_id = aget.data("get", site("/?token=secret"), "--output", output)["run_id"]
    (home / "runs" / "run-1-damaged").mkdir()
    listing = aget.data("artifacts", "list")
    assert (listing["summary"]["count"], listing["summary"]["malformed_count"]) == (2, 1)
    assert listing["runs"][1]["content"] == {"path": str(output), "ownership": "external", "exists": True}
    inspected = aget.data("artifacts", "inspect", run_id)
    assert inspected["source"]["url"] == site("/?<redacted>")
    assert "secret" not in str(inspected) + str(listing)
    assert aget.error("artifacts", "delete", run_id)["code"] == "usage_error"
    assert aget.data("artifacts", "delete", run_id, "--yes")["preserved_external_paths"] == [str(output)]
    assert output.exists()
    assert not (home / "runs" / run_id).exists()


@pytest.mark.parametrize("run_id", ["..", "run-1/../..", "run-unknown"])
def test_unknown_run_ids(aget, old_runs, run_id):
    assert aget.error("artifacts", "delete", run_id, "--yes")["code"] == "usage_error"


@pytest.mark.parametrize(
    ("rules", "days"),
    [("--keep-last 1", "012"), ("--older-than 30d --keep-last 3", "0"), ("--max-bytes 2.5KB", "01")],
)
def test_prune_is_a_dry_run_until_confirmed(aget, home, old_runs, rules, days):
    selected = [f"run-1-{day}" for day in days]
    dry = aget.data("artifacts", "prune", *rules.split())
    assert (dry["would_delete"], dry["deleted"]) == (selected, [])
    assert aget.data("artifacts", "prune", *rules.split(), "--yes")["deleted"] == selected
    assert len(list((home / "runs").iterdir())) == 4 - len(days)


def test_prune_spares_a_run_in_progress(aget, home):
    (home / "runs" / f"run-{os.getpid()}-1").mkdir(parents=True)
    assert aget.data("artifacts", "prune", "--keep-last", 0, "--yes")["deleted"] == []


@pytest.mark.parametrize("rules", ["", "--keep-last 1 --dry-run --yes", "--older-than soon"])
def test_prune_needs_one_clear_rule(aget, rules):
    assert aget.error("artifacts", "prune", *rules.split())["code"] == "usage_error"
