"""What a wrong model loses and what it keeps, graded through the sandbox and the sampler."""

import pytest
from marks import LOG_LIKELIHOOD, builder, fit_marks, lost, model, tanks

BINOMIAL = "pm.Binomial('surv', n=data.density.values{0}, {1}, observed=data.surv.values{0})"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            tanks(sigma="pm.HalfNormal('sigma_tank', 1)"),
            "The prior of sigma_tank differs from the statement, Exponential(1). Yours is HalfNormal(1).",
        ),
        (
            tanks(a_bar="pm.Normal('a_bar', 0, 1.4)"),
            "The prior of a_bar differs from the statement, Normal(0, 1.5). Yours is Normal(0, 1.4).",
        ),
    ],
)
def test_a_wrong_prior_keeps_the_marks_of_its_fit(grade_with, source, message):
    result = grade_with("W1", source)
    assert (model(result).verdict, model(result).fit, model(result).message) == (
        "differs",
        "sampled",
        message,
    )
    assert lost(result) == ["multilevel_model is the stated model"]
    assert result == grade_with("W1", source)


def test_two_mistakes_are_both_named(grade_with):
    source = tanks(
        sigma="pm.HalfCauchy('sigma_tank', 1)", likelihood=BINOMIAL.format("", "p=pm.math.invprobit(a)")
    )
    assert model(grade_with("W1", source)).terms == ["link", "prior:sigma_tank"]


@pytest.mark.parametrize(
    "source",
    [
        tanks(likelihood="pm.Binomial('s', n=data[['density']], logit_p=a, observed=data[['surv']])"),
        tanks(
            a_bar="pm.Normal('a_bar', 0, 1.5, shape=48)", sigma="pm.Exponential('sigma_tank', 1, shape=48)"
        ),
    ],
    ids=["an outcome that broadcasts", "vectors for the hyperparameters"],
)
def test_a_wrong_shape_is_a_difference_and_never_pending(grade_with, source):
    result = grade_with("W1", source)
    assert (model(result).verdict, {each.kind for each in model(result).differences}) == (
        "differs",
        {"shape"},
    )
    assert "multilevel_model is the stated model" in lost(result)
    assert result.marks("pending") == 0
    assert all(check.passed for check in result.checks if check.kind in ("analysis", "conclusion"))


@pytest.mark.parametrize(
    "likelihood",
    [
        "pm.Bernoulli('s', logit_p=a[np.repeat(np.arange(48), data.density)], "
        "observed=np.concatenate([np.arange(n) < k for n, k in zip(data.density, data.surv)]))",
        "pm.Potential('s', (data.surv.values * a - data.density.values * pt.softplus(a)).sum())",
    ],
)
def test_waic_is_per_tank_whatever_the_rows(grade_with, likelihood):
    result = grade_with("W1", tanks(a_bar="pm.Normal('a_bar', 0, 1.4)", likelihood=likelihood))
    assert set(fit_marks(result)) == {"passed"}


def test_the_form_is_marked_apart_from_the_density(grade_with):
    result = grade_with("W4", "non_centred_model = centred_model")
    assert model(result, "non_centred_model").verdict == "same"
    assert lost(result) == ["non_centred_model is non-centred in x"]


def test_quadrature_tells_one_mode_from_two(grade_with):
    result = grade_with("M6", "tt_model = nn_model")
    assert model(result, "tt_model").fit_note == "The posterior was found by quadrature."
    assert fit_marks(result, "tt_model") == ["failed"]


@pytest.mark.parametrize(
    "terms", ["data.surv.values * a - data.density.values * pt.softplus(a)", LOG_LIKELIHOOD]
)
def test_waic_per_trial_of_a_likelihood_written_by_hand(grade_with, terms):
    source = builder(
        "no_pooling_model", "a = pm.Normal('a', 0, 9.9, shape=48)", f"pm.Potential('y', {terms})"
    )
    assert lost(grade_with("L1", source)) == ["no_pooling_model is the stated model"]
