import json

import pytest

from aget.errors import AgetError
from aget.jobs import values
from aget.jobs.fetch import CrawlJob


def test_strings_and_values_build_the_same_job():
    strings = {
        "limit": "5",
        "any-path": "Yes",
        "include": '["a", "b"]',
        "exclude": "c",
        "content_format": "TEXT",
    }
    typed = {"limit": 5, "any_path": True, "include": ["a", "b"], "exclude": ["c"], "content_format": "text"}
    job = values.flatten(values.build(CrawlJob, {"url": "http://h/", **strings}))
    for same in ({"url": "http://h/", **typed}, json.loads(json.dumps(job))):
        assert job == values.flatten(values.build(CrawlJob, same))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"limit": None}, "'limit' is required"),
        ({"limit": "many"}, "--limit"),
        ({"limit": 101}, "between 1 and 100"),
        ({"concurrency": 0}, "between 1 and 8"),
        ({"max_dept": 1}, "nearest is 'max_depth'"),
        ({"any_path": "perhaps"}, "true or false"),
        ({"selector": "a["}, "not a valid CSS selector"),
        ({"exclude_selector": "p::text"}, "not a valid CSS selector"),
        ({"allow_domain": "a b"}, "not a domain"),
    ],
)
def test_bad_arguments_name_their_cause(given, message):
    with pytest.raises(AgetError, match=message) as caught:
        values.build(CrawlJob, {"url": "http://h/", "limit": 1, **given})
    assert caught.value.code == "usage_error"
