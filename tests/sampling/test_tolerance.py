import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.sampling.tolerance import decide


@settings(derandomize=True, deadline=None)
@given(st.floats(-5, 5), st.floats(0, 5), st.floats(0.01, 5))
def test_noise_never_buys_more_than_half_a_tolerance(gap, error, tolerance):
    decision = decide(gap, error, tolerance)
    assert decision.passed or abs(gap) > tolerance
    assert not decision.passed or abs(gap) <= 1.5 * tolerance * (1 + 1e-12)
    assert decision.usable or not decision.clear


def test_rounds_of_a_normal_estimate_rarely_decide_wrongly():
    random = np.random.default_rng(0)

    def passes(truth):
        for error in (0.4, 0.2, 0.1):
            if (decision := decide(random.normal(truth, error), error, 1)).clear:
                break
        return decision.passed

    assert sum(not passes(0) for _ in range(4000)) == 0
    assert sum(passes(2) for _ in range(4000)) <= 4


def test_nan_never_passes():
    assert not decide(np.array([0, np.nan]), 0.01, 1).passed
    assert not decide(0, np.nan, 1).usable
