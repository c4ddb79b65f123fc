import pytest

from aget.extraction.main_content.model import shipped_model
from aget.extraction.main_content.network import Neuron
from training.lanes import check_lanes


def test_the_shipped_model_fits_its_lanes():
    assert check_lanes(shipped_model().scorer) is None


@pytest.mark.parametrize(
    "change",
    [
        {"trees": [[0, 0, 10, 20_000], [0, 1, 10, 20_000]]},
        {"neurons": [Neuron(0, [5_000_000, 5_000_000], 1.0)]},
    ],
)
def test_a_model_that_could_overflow_is_refused(change):
    with pytest.raises(OverflowError):
        check_lanes(shipped_model().scorer._replace(**change))
