"""A wrong model is told which term is off, and known mistakes get their own hint."""

import pytest
from marks import FROGS, LOG_LIKELIHOOD, builder, fit_marks, lost, model, tanks

BINOMIAL = "pm.Binomial('surv', n=data.density.values{0}, {1}, observed=data.surv.values{0})"
ORDERED = "transform=pm.distributions.transforms.ordered, initval=np.arange(6.0)"


def trolley(cutpoints=ORDERED, response="data.response - 1", first="action", second="contact"):
    return builder(
        "pooled_model",
        "b = {name: pm.Normal(name, 0, 0.5) for name in ['b_a', 'b_c', 'b_i', 'b_ia', 'b_ic']}",
        "action, contact, intention = data[['action', 'contact', 'intention']].to_numpy().T",
        f"phi = b['b_a'] * {first} + b['b_c'] * {second} + (b['b_i'] + b['b_ia'] "
        "* action + b['b_ic'] * contact) * intention",
        f"cutpoints = pm.Normal('cutpoints', 0, 1.5, shape=6, {cutpoints})",
        f"pm.OrderedLogistic('y', phi, cutpoints, observed={response}, compute_p=False)",
    )


def actors(treatment):
    return builder(
        "actor_model",
        "a = pm.Normal('a', pm.Normal('a_bar', 0, 1.5), pm.Exponential('sigma_actor', 1), shape=7)",
        f"b = pm.Normal('b', 0, 0.5, shape=4)[({treatment}).values]",
        "pm.Bernoulli('y', logit_p=a[data.actor.values - 1] + b, observed=data.pulled_left)",
    )


MISTAKES = {
    "variance for sd": (
        "W1",
        tanks(a_bar="pm.Normal('a_bar', 0, 2.25)"),
        "prior:a_bar",
        "a variance and a standard",
    ),
    "precision for sd": ("W1", tanks(a_bar="pm.Normal('a_bar', 0, tau=1.5)"), "prior:a_bar", "a precision"),
    "variance of the tanks": (
        "W1",
        tanks(a="pm.Normal('a', a_bar, sigma**2, shape=48)"),
        "prior:a",
        "a variance",
    ),
    "scale for rate": (
        "L2",
        builder(
            "gamma_poisson_model",
            "a, b = pm.Normal('a', 0, 10), pm.Normal('b', 0, 1)",
            "mu = pt.exp(a + b * np.log(data.population.values))",
            "pm.NegativeBinomial('y', mu=mu, alpha=pm.Exponential('scale', "
            "scale=2), observed=data.total_tools)",
        ),
        "prior:scale",
        "a scale where the statement gives a rate",
    ),
    "a slight slip beside a large likelihood": (
        "L2",
        builder(
            "poisson_model",
            "mu = pt.exp(pm.Normal('a', 0, 10.1) + pm.Normal('b') * np.log(data.population.values))",
            "pm.Poisson('y', mu, observed=data.total_tools)",
        ),
        "prior:a",
        "Normal(0, 10.1)",
    ),
    "mean counted twice": (
        "W1",
        tanks(likelihood=FROGS.replace("=a,", "=a_bar + a,")),
        "term:a_bar",
        "counted twice",
    ),
    "hyperprior unused": (
        "W1",
        tanks(a="pm.Normal('a', a_bar, 1.5, shape=48)"),
        "prior:a",
        "hyperprior is forgotten",
    ),
    "hyperprior absent": ("W1", tanks(sigma="1.5"), "prior:sigma_tank", "hyperprior is forgotten"),
    "truncated far out": (
        "W1",
        tanks(sigma="pm.Truncated('sigma_tank', pm.Exponential.dist(1), upper=20)"),
        "prior:sigma_tank",
        "rules out",
    ),
    "truncated mean": (
        "W1",
        tanks(a_bar="pm.TruncatedNormal('a_bar', 0, 1.5, lower=-10, upper=10)"),
        "prior:a_bar",
        "rules out",
    ),
    "bounded by a Potential": (
        "W1",
        tanks(likelihood=f"{FROGS}; pm.Potential('b', pt.where(sigma < 10, 0, -np.inf))"),
        "prior:sigma_tank",
        "",
    ),
    "positive mean": ("W1", tanks(a_bar="pm.HalfNormal('a_bar', 1.5)"), "prior:a_bar", "rules out"),
    "signed scale": (
        "W1",
        tanks("half_normal_model", sigma="pm.Normal('sigma_tank', 0, 1)"),
        "prior:sigma_tank",
        "be negative",
    ),
    "no Jacobian": (
        "W1",
        tanks(
            sigma="pm.Deterministic('sigma_tank', pt.exp(pm.Flat('l')))",
            likelihood=f"{FROGS}; pm.Potential('p', -sigma)",
        ),
        "prior:sigma_tank",
        "",
    ),
    "nearly Normal": (
        "W1",
        tanks(a="pm.StudentT('a', nu=1000, mu=a_bar, sigma=sigma, shape=48)"),
        "prior:a",
        "StudentT",
    ),
    "sum to zero": (
        "W1",
        tanks(a="pm.Deterministic('a', a_bar + pm.ZeroSumNormal('z', sigma, shape=48))"),
        "prior:a",
        "tied",
    ),
    "hyperpriors unasked": ("W1", tanks("single_model"), "prior", "a_bar and sigma_tank"),
    "an extra slope": (
        "W1",
        tanks(a="pm.Normal('a', a_bar, sigma, shape=48) + pm.Normal('b') * (data.pred == 'no').values"),
        "likelihood",
        "does not: b",
    ),
    "broadcast": (
        "W1",
        tanks(likelihood="pm.Binomial('s', n=data[['density']], logit_p=a, observed=data[['surv']])"),
        "likelihood",
        "broadcasts",
    ),
    "dropped rows": (
        "W1",
        tanks(likelihood=BINOMIAL.format("[1:]", "logit_p=a[1:]")),
        "likelihood",
        "dropped",
    ),
    "probit": ("W1", tanks(likelihood=BINOMIAL.format("", "p=pm.math.invprobit(a)")), "link", "link"),
    "link twice": (
        "W1",
        tanks(likelihood=BINOMIAL.format("", "logit_p=pm.math.invlogit(a)")),
        "link",
        "applied once",
    ),
    "no link": ("W1", tanks(likelihood=BINOMIAL.format("", "p=a")), "link", "link"),
    "clipped": (
        "W1",
        tanks(likelihood=BINOMIAL.format("", "p=pt.clip(pm.math.invlogit(a), 0.1, 0.9)")),
        "likelihood",
        "",
    ),
    "clipped far out": (
        "W1",
        tanks(likelihood=BINOMIAL.format("", "p=pt.clip(pm.math.invlogit(a), 0.001, 0.999)")),
        "likelihood",
        "",
    ),
    "bounded beside the data": (
        "W1",
        tanks(
            likelihood="pm.Potential('y', pt.where(sigma < 5, "
            f"{LOG_LIKELIHOOD.removesuffix('.sum()')}, -np.inf))"
        ),
        "prior:sigma_tank",
        "",
    ),
    "clipped scale": (
        "W1",
        tanks("half_normal_model", sigma="pm.Deterministic('sigma_tank', pt.maximum(pm.Normal('s'), 0))"),
        "prior:sigma_tank",
        "",
    ),
    "folded off centre": (
        "W1",
        tanks(
            "half_normal_model", sigma="pm.Deterministic('sigma_tank', pt.abs(pm.SkewNormal('s', alpha=0.1)))"
        ),
        "prior:sigma_tank",
        "",
    ),
    "squared scores": (
        "W1",
        tanks(a="pm.Deterministic('a', a_bar + sigma * pm.Normal('z', shape=48) ** 2)"),
        "prior:a",
        "rules out",
    ),
    "family": (
        "W1",
        tanks(likelihood="pm.Poisson('s', pt.exp(a), observed=data.surv)"),
        "likelihood",
        "family is Poisson",
    ),
    "too few tanks": (
        "W1",
        tanks(a="pm.Normal('a', a_bar, sigma, shape=24)[np.arange(48) // 2]"),
        "index:a",
        "24 elements",
    ),
    "index off by one": ("W3", actors("data.prosoc_left + 2 * data.condition - 1"), "index:b", "off by one"),
    "treatments reordered": (
        "W3",
        actors("2 * data.prosoc_left + data.condition"),
        "index:b",
        "another order",
    ),
    "responses from 1": ("H2", trolley(response="data.response"), "likelihood", "from 0"),
    "unordered cutpoints": (
        "H2",
        trolley(cutpoints="initval=np.arange(6.0)"),
        "prior:cutpoints",
        "any order",
    ),
    "slopes swapped": (
        "H2",
        trolley(first="contact", second="action"),
        "term:b_a",
        "b_a and b_c are swapped",
    ),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_names_the_term(grade_with, mistake):
    exercise_id, source, term, words = MISTAKES[mistake]
    result = grade_with(exercise_id, source)
    [wrong] = [each for each in result.models if each.verdict != "same"]
    assert (wrong.verdict, wrong.terms) == ("differs", [term]), wrong.message
    assert words in f"{wrong.message} {wrong.hint}"
    assert f"{wrong.name} is the stated model" in lost(result)
    assert result.marks("pending") == 0
    assert all(check.passed for check in result.checks if check.kind in ("analysis", "conclusion"))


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


def test_a_wrong_model_with_other_names_gets_both_lists(grade_with):
    source = tanks(
        a_bar="pm.Normal('m', 0, 1)",
        sigma="pm.Exponential('s', 1)",
        a="pm.Normal('t', a_bar, sigma, shape=48)",
    )
    message = model(grade_with("W1", source)).message
    assert "The prior of a_bar differs" in message
    assert "variables are m, s and t; the statement's names are a, a_bar and sigma_tank" in message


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
