"""Chooses and names the pages of a file. They count from 1."""

from itertools import groupby

from aget.errors import usage_error
from aget.jobs.content import ContentOptions

MAX_RUNS_NAMED = 8


def chosen_pages(options: ContentOptions, count: int) -> list[int]:
    if not options.page_ranges:
        return list(range(1, count + 1))
    spans = (range(first, min(last or count, count) + 1) for first, last in options.page_ranges)
    if not (numbers := sorted({number for span in spans for number in span})):
        raise usage_error(f"The file ends at page {count:,}.", f"Give --pages within 1-{count}.")
    return numbers


def name_pages(numbers: list[int]) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    named = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs[:MAX_RUNS_NAMED])
    if more := sum(map(len, runs[MAX_RUNS_NAMED:])):
        named += f" and {more:,} more"
    return f"pages {named}" if numbers[1:] else f"page {named}"
