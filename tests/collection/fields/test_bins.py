import numpy as np
import pytest

from msnn_gui.collection.fields.bins import MOST_BARS, bins_of, classes_of
from msnn_gui.collection.fields.dates import moment
from msnn_gui.collection.fields.inference import inferred

RANDOM = np.random.default_rng(0)
COLUMNS = {
    "rating": RANDOM.integers(1, 6, 500),
    "loss": RANDOM.normal(0, 0.01, 500),
    "price": np.exp(RANDOM.normal(0, 4, 500)),
    "nearly constant": [*[7] * 9000, *range(30)],
    "taken": [moment(int(second)).isoformat() for second in RANDOM.uniform(1e9, 1.1e9, 500)],
    "date of one day": ["2023-05-03"] * 3,
    "date": ["500 BC", "c. 1630", "17th century", "June 1973", "1938"],
}


@pytest.mark.parametrize("name", COLUMNS)
def test_each_bar_counts_what_its_range_selects(name):
    field = inferred(name, len(COLUMNS[name]) + 1, dict(enumerate(map(str, COLUMNS[name]))))
    bins = bins_of(field)
    assert len(bins) <= MOST_BARS
    assert bins.counts().tolist() == [field.between(*ends).sum() for ends in zip(bins.lows, bins.highs, strict=True)]
    assert bins.counts().sum() == len(COLUMNS[name])
    classes, names = classes_of(field, 7)
    assert set(classes) == {-1, *range(len(names))}
