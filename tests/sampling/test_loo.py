import numpy as np
import pytest
from scipy import stats

from grader.sampling.loo import psis_loo


def test_a_row_with_a_parameter_of_its_own_has_a_high_k_and_a_constant_row_has_none():
    rng = np.random.default_rng(0)
    shared, own = rng.normal(0, 0.1, 4000), rng.normal(0, 1.2, 4000)
    matrix = np.column_stack([stats.norm.logpdf(0, shared), stats.norm.logpdf(0, own), np.full(4000, -2.0)])
    loo, pareto_k = psis_loo(matrix)
    assert list(pareto_k > 0.7) == [False, True, False]
    assert loo.deviance[[0, 2]] == pytest.approx([2 * np.log(np.exp(-matrix[:, 0]).mean()), 4], abs=1e-3)
