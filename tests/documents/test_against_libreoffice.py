"""The benchmark sees a changed figure, another order and text that is not shown."""

from pathlib import Path

import pytest


@pytest.fixture
def judge(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    import against_libreoffice

    return against_libreoffice.judge


@pytest.mark.parametrize(
    ("shown", "given", "lost"),
    [
        ("5‑10 drops", "510 drops", ["5-10"]),
        ("10³", "103", ["10^3"]),
        ("10³", "10^3", []),
        ("50 µg", "50 mg", ["50μg"]),
        ("±5 or −3", "5 or 3", ["-3", "±"]),
    ],
)
def test_a_changed_figure_is_lost(judge, shown, given, lost):
    verdict = judge(f"Take {shown}", f"Take {given}")
    assert (verdict.lost_figures, verdict.is_whole) == (lost, not lost)


def test_order_and_unseen_words(judge):
    verdict = judge(
        "approved desks rejected terrace", "approved rejected desks terrace secret\n\n> Notes: slowly"
    )
    assert (verdict.is_in_order, verdict.unseen_words) == (False, ["secret"])
