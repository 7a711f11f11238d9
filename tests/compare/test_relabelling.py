import numpy as np
import pytest

from grader.compare.relabelling import matching


@pytest.mark.parametrize("seed", range(20))
def test_matching_pairs_as_many_equal_clusters_as_there_are(seed):
    random = np.random.default_rng(seed)
    rows = random.integers(0, 6, 12)  # so that many tie
    columns = random.permutation(rows) if seed % 2 else random.integers(0, 6, 12)
    order = matching(rows[:, None] != columns)
    most = np.minimum(np.bincount(rows, minlength=6), np.bincount(columns, minlength=6)).sum()
    assert sorted(order) == list(range(12))
    assert (columns[order] == rows).sum() == most
