import pytest

from aget.extraction import tokens
from aget.reading.pagination import paginate
from aget.reading.results import warnings_within

# Each with what the o200k tokenizer makes of ten copies.
SAMPLES = {
    "english": (
        "The ferry leaves the harbour at seven, unless the tide is too low for it to cross the bar. ",
        211,
    ),
    "code": (
        "def total(rows: list[Row]) -> int:\n    return sum(row.price * row.count for row in rows if row.is_paid)\n\n",
        280,
    ),
    "table": ("| Pier 4 | 07:15 | 12.50 | [map](https://example.com/piers/4?view=map&zoom=12) |\n", 360),
    "chinese": ("渡轮每天早上七点离开港口，如果潮水太低，就要等到中午才能出发。", 260),
    "japanese": ("フェリーは毎朝七時に港を出ますが、潮が低すぎるときは昼まで待たなければなりません。", 340),
    "korean": (
        "여객선은 매일 아침 일곱 시에 항구를 떠나지만, 물이 너무 얕으면 정오까지 기다려야 합니다. ",
        341,
    ),
    "russian": ("Паром выходит из гавани в семь утра, если только вода не стоит слишком низко. ", 191),
    "hindi": ("नाव हर सुबह सात बजे बंदरगाह से निकलती है, लेकिन पानी कम होने पर दोपहर तक रुकना पड़ता है। ", 302),
    "thai": ("เรือข้ามฟากออกจากท่าทุกเช้าเวลาเจ็ดโมง แต่ถ้าน้ำลงมากเกินไปก็ต้องรอจนถึงเที่ยง ", 361),
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_budget_is_filled_in_any_script_and_reading_on_loses_nothing(kind):
    sample, true_tokens = SAMPLES[kind]
    text = sample * 100
    first, offset = paginate(text, 0, true_tokens * 3)
    # One sentence repeats its error, which in a real text evens out.
    assert len(first) == pytest.approx(len(sample) * 30, rel=0.2)
    assert (first + paginate(text, offset, None)[0]).replace(" ", "").replace("\n", "") == "".join(
        text.split()
    )


def test_a_cut_splits_no_link():
    text = "See [the long guide to tides](https://example.com/guides/tides) and then " * 50
    for budget in range(100, 130):
        part, _ = paginate(text, 0, budget)
        assert part.count("[") == part.count(")")


def test_a_cut_leaves_no_bullet_without_its_link():
    item = "  - **[The long guide to tides](https://example.com/guides/tides/spring/and/neap.html)**"
    for budget in range(200, 230):
        assert paginate(f"{item}\n" * 50, 0, budget)[0].endswith(item)


def test_warnings_keep_to_their_share_of_the_budget():
    warnings = ["The frame is missing. " * 100, "Another.", "A third."]
    kept = warnings_within(warnings, 800)
    assert kept[0].startswith("The frame is missing.")
    assert kept[1].startswith("Warnings left out: 2.")
    assert tokens.count(" ".join(kept)) <= 100
    assert warnings_within(warnings, None) == warnings


@pytest.mark.parametrize("sentence", ["The queue retries a failed job. ", "失敗したジョブは再試行されます。"])
def test_usage_agrees_with_the_count_that_budgets_use(aget, sentence):
    data = aget.data("get", f"raw:<p>{sentence * 300}</p>", "--max-tokens", 100_000)
    assert data["usage"]["estimated_tokens"] == pytest.approx(data["reading"]["total_tokens"], rel=0.1)


def test_a_number_costs_a_token_for_each_three_digits():
    assert {tokens.count(str(number)) for number in range(1000)} == {1}
    assert {tokens.count(str(number)) for number in range(1000, 66_000, 7)} == {2}
