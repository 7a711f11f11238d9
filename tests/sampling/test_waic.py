import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.sampling.waic import Chunk, combine, difference, pointwise

DRAW, ROW = np.arange(1, 201)[:, None], np.arange(1, 31)
MATRIX = -np.abs(np.sin(DRAW * ROW * 0.37) * (1 + ROW / 10)) - (ROW % 4) * np.cos(DRAW * 0.11) ** 2


def test_agrees_with_loo():
    """The figures are those of `loo::waic` and `loo::loo_compare` 2.5.1 in R, on the same matrix."""
    found = pointwise(MATRIX)
    assert found.waic == pytest.approx(176.28421478015099, abs=1e-8)
    assert found.standard_error == pytest.approx(11.96245350104910, abs=1e-8)
    assert found.parameters == pytest.approx(33.61048685401505, abs=1e-8)
    gap = difference(found, pointwise(MATRIX * 0.9 - 0.05))
    assert gap == pytest.approx((17.923823081696703, 1.547454651687712), abs=1e-8)


@settings(derandomize=True, deadline=None)
@given(st.sets(st.integers(1, 199), max_size=8), st.floats(-2000, 0))
def test_chunks_and_underflow_change_nothing(cuts, shift):
    chunked = combine([Chunk.of(part) for part in np.split(MATRIX + shift, sorted(cuts))])
    np.testing.assert_allclose(chunked.deviance, pointwise(MATRIX).deviance - 2 * shift, atol=1e-8)
