import pytest

from aget.html.main_content.model import Scorer, shipped_model
from training.lanes import check_lanes


def test_the_shipped_model_fits_its_lanes():
    for scorer in shipped_model().roles.values():
        assert check_lanes(scorer) is None


@pytest.mark.parametrize("gain", [20_000, -20_000])
def test_a_model_that_could_overflow_is_refused(gain):
    with pytest.raises(OverflowError):
        check_lanes(Scorer(["a", "b"], 0, [[0, 0, 10, gain], [0, 1, 10, gain]]))
