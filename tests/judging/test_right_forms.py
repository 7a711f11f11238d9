"""Right forms that the generator does not write. Each gets full marks without sampling."""

import pytest
from marks import FROGS, builder, lost, model, tanks

Z = "pm.Normal('z', 0, 1, shape=48)"
TANK_FORMS = {
    "centred": tanks(),
    "non-centred": tanks(a=f"pm.Deterministic('a', a_bar + sigma * {Z})"),
    "scores called a": tanks(a="a_bar + sigma * pm.Normal('a', 0, 1, shape=48)"),
    "minus z": tanks(a=f"pm.Deterministic('a', a_bar - sigma * {Z})"),
    "unnamed log scale": builder(
        "multilevel_model",
        "log_sigma = pm.Flat('log_sigma')",
        "pm.Potential('prior', log_sigma - pt.exp(log_sigma))",
        "a = pm.Normal('a', pm.Normal('a_bar', 0, 1.5), pt.exp(log_sigma), shape=48)",
        FROGS,
    ),
    "no transform": tanks(sigma="pm.Exponential('sigma_tank', 1, default_transform=None)"),
    "half a chi-squared": tanks(sigma="pm.Deterministic('sigma_tank', pm.ChiSquared('c', 2) / 2)"),
    "folded Laplace": tanks(sigma="pm.Deterministic('sigma_tank', pt.abs(pm.Laplace('l', 0, 1)))"),
    "inverse cdf": tanks(sigma="pm.Deterministic('sigma_tank', -pt.log1p(-pm.Uniform('u')))"),
    "one at a time": tanks(a="pt.stack([pm.Normal(f'a_{i}', a_bar, sigma) for i in range(48)])"),
    "a matrix": tanks(a="pm.Normal('a', a_bar, sigma, shape=(6, 8)).flatten()"),
    "shapes of one": tanks(
        "multilevel_model", "pm.Normal('a_bar', 0, 1.5, shape=1)", "pm.Exponential('sigma_tank', 1, shape=1)"
    ),
    "multivariate": tanks(a="pm.MvNormal('a', a_bar * np.ones(48), cov=sigma**2 * np.eye(48))"),
    "design matrix": tanks(a="pt.dot(np.eye(48), pm.Normal('a', a_bar, sigma, shape=48))"),
    "relabelled": tanks(a="pm.Normal('a', a_bar, sigma, shape=48)[np.arange(48) - 1]"),
    "deaths": tanks(
        likelihood="pm.Binomial('dead', n=data.density, logit_p=-a, observed=data.density - data.surv)"
    ),
    "from the proportion": tanks(
        likelihood="pm.Binomial('s', n=data.density, logit_p=a, "
        "observed=(data.propsurv * data.density).round())"
    ),
    "a row at a time": tanks(
        likelihood="[pm.Binomial(f's{i}', n=r.density, logit_p=a[i], "
        "observed=r.surv) for i, r in data.iterrows()]"
    ),
    "survivors and deaths": tanks(
        likelihood="pm.Potential('lived', -data.surv.values * pt.softplus(-a)); "
        "pm.Potential('died', -(data.density - data.surv).values * pt.softplus(a))"
    ),
    "all in one Potential": builder(
        "multilevel_model",
        "a_bar, sigma, a = pm.Flat('a_bar'), pm.HalfFlat('sigma_tank'), pm.Flat('a', shape=48)",
        "prior = -a_bar**2 / 4.5 - sigma + pm.logp(pm.Normal.dist(a_bar, sigma), a).sum()",
        "pm.Potential('joint', prior + pm.logp(pm.Binomial.dist(n=data.density, "
        "logit_p=a), data.surv.values).sum())",
    ),
    "a new tank": tanks(
        likelihood=f"{FROGS}; pm.Deterministic('p', pm.math.invlogit(pm.Normal('new', a_bar, sigma)))"
    ),
    "a simulated count": tanks(likelihood=f"{FROGS}; pm.Binomial('next', n=10, logit_p=a_bar)"),
    "a simulated design": tanks(
        likelihood=f"{FROGS}; pm.Binomial('next', n=pm.DiscreteUniform('n', 10, 35), logit_p=a_bar)"
    ),
    "a huge Deterministic": tanks(
        likelihood=f"{FROGS}; pm.Deterministic('grid', a[:, None] * np.arange(1e5))"
    ),
    "a guarded link": tanks(
        likelihood=FROGS.replace("logit_p=a", "p=pt.clip(pm.math.invlogit(a), 1e-9, 1 - 1e-9)")
    ),
    "a precision matrix": tanks(a="pm.MvNormal('a', a_bar * np.ones(48), tau=np.eye(48) / sigma**2)"),
    "other names": tanks(
        "multilevel_model",
        "pm.Normal('mu', 0, 1.5)",
        "pm.Exponential('tau', 1)",
        "pm.Normal('alpha', a_bar, sigma, shape=48)",
    ),
    "other names, with a log scale and the mean beside": builder(
        "multilevel_model",
        "raw = pm.Flat('log_s')",
        "pm.Potential('prior', raw - pt.exp(raw))",
        "a = pm.Normal('m', 0, 1.5) + pm.Normal('t', 0, pm.Deterministic('s', pt.exp(raw)), shape=48)",
        FROGS,
    ),
    "a for the mean": tanks(
        "multilevel_model", "pm.Normal('a', 0, 1.5)", a="pm.Normal('a_tank', a_bar, sigma, shape=48)"
    ),
    "a named model": tanks().replace("pm.Model()", "pm.Model('frogs')"),
    "a sum of two Normals": tanks(
        a_bar="pm.Deterministic('a_bar', pm.Normal('x', 0, 0.9) + pm.Normal('w', 0, 1.2))"
    ),
    "pymc.dims": "import pymc.dims as pmd\n"
    + builder(
        "multilevel_model",
        "model.add_coord('tank', range(48))",
        "a = pmd.Normal('a', pmd.Normal('a_bar', 0, 1.5), "
        "pm.Exponential('sigma_tank', 1), dims='tank').values",
        FROGS,
    ),
}

WEIGHTS = "pt.sqrt(pm.Gamma('w', {0}, {0}, shape=48))"
POPULATION = (
    "a, b = pm.Normal('a', 0, 10), pm.Normal('b', 0, 1); mu = pt.exp(a + b * np.log(data.population.values))"
)
OTHER_FORMS = {
    "t as a scale mixture": (
        "M4",
        tanks("student_t_model", a=f"pm.Normal('a', a_bar, sigma / {WEIGHTS.format(1)}, shape=48)"),
    ),
    "Cauchy as a non-centred mixture": (
        "M3",
        tanks("cauchy_model", a=f"pm.Deterministic('a', a_bar + sigma * {Z} / {WEIGHTS.format(0.5)})"),
    ),
    "Cauchy by its tangent": (
        "M3",
        tanks(
            "cauchy_model",
            a="pm.Deterministic('a', a_bar + sigma * pt.tan(pm.Uniform('u', "
            "-np.pi / 2, np.pi / 2, shape=48)))",
        ),
    ),
    "a rate for each society": (
        "L2",
        builder(
            "gamma_poisson_model",
            POPULATION,
            "scale = pm.Exponential('scale', 2)",
            "pm.Poisson('tools', pm.Gamma('rate', scale, scale / mu), observed=data.total_tools)",
        ),
    ),
    "treatments as a table": (
        "W3",
        builder(
            "actor_model",
            "a = pm.Normal('a', pm.Normal('a_bar', 0, 1.5), pm.Exponential('sigma_actor', 1), shape=7)",
            "b = pm.Normal('b', 0, 0.5, shape=(2, 2))[data.prosoc_left.values, data.condition.values]",
            "pm.Bernoulli('y', logit_p=a[data.actor.values - 1] + b, observed=data.pulled_left)",
        ),
    ),
    "a prior on the probability": (
        "L1",
        builder(
            "complete_model",
            "p = pm.LogitNormal('p', 0, 10)",
            "pm.Deterministic('a', pm.math.logit(p))",
            "pm.Binomial('y', n=data.density.sum(), p=p, observed=data.surv.sum())",
        ),
    ),
}
FORMS = {name: ("W1", source) for name, source in TANK_FORMS.items()} | OTHER_FORMS


@pytest.mark.parametrize("form", FORMS)
def test_full_marks_without_sampling(grade_with, form):
    result = grade_with(*FORMS[form])
    assert [(each.verdict, each.fit, each.message) for each in result.models if each.verdict != "same"] == []
    assert {each.fit for each in result.models} == {"reference"}
    assert lost(result) == []


def test_a_model_beyond_the_grader_is_pending_and_not_lost(grade_with):
    steps = "lambda x, m: (x + m, until(x > 0)), pm.Normal('a', 0, sigma, shape=48), None, a_bar"
    imports = "import pytensor\nfrom pytensor.scan import until\n"
    result = grade_with("W1", imports + tanks(a=f"pytensor.scan({steps})[0]"))
    assert model(result).verdict == "undecided", model(result).message
    assert result.marks("failed") == 0
    assert result.score + result.marks("pending") == result.max_score > result.score


@pytest.mark.parametrize(
    "source",
    [
        tanks(
            likelihood=f"{FROGS}; pm.Normal('z', shape=1000); pm.Potential('c', "
            "pt.zeros(500_000) + a_bar * 1e-20)"
        ),
        tanks(likelihood=FROGS.replace("=a,", "=a + pt.sin(a[:, None] * np.arange(9000.0)).mean(axis=1),")),
    ],
)
def test_a_model_too_large_to_compare_is_refused(grade_with, source):
    assert model(grade_with("W1", source)).message == "The model is too large for the grader to compare."


@pytest.mark.parametrize("chance", ["pm.math.invlogit(a)", "pt.exp(a) / (1 + pt.exp(a))"])
def test_heavy_tails_with_a_likelihood_by_hand_can_be_sampled(grade_with, chance):
    terms = "data.surv.values * pt.log(p) + (data.density - data.surv).values * pt.log1p(-p)"
    likelihood = f"p = {chance}; pm.Potential('y', {terms})"
    source = tanks("cauchy_model", a="pm.Cauchy('a', a_bar, sigma, shape=48)", likelihood=likelihood)
    assert lost(grade_with("M3", source, fit="always")) == []
