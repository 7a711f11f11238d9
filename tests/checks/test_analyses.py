import pytest
from marks import lost

DRAWS = "m, s = (fit.posterior[name].values.ravel() for name in ('a_bar', 'sigma_tank'))"
RIGHT = [
    "expit(m + s * rng.standard_normal(m.size))",
    "[expit(rng.normal(x, y)) for x, y in zip(m, s)]",
    "expit(np.random.normal(m, s))",
    "expit(pm.draw(pm.Normal.dist(m, s), random_seed=rng))",
    "expit(rng.normal(fit.posterior['a_bar'], fit.posterior['sigma_tank'])).reshape(-1, 1)",
]
WRONG = [
    "expit(m)",
    "rng.normal(m, s)",
    "expit(rng.normal(m, s**2))",
    "expit(rng.normal(0, s))",
    "expit(rng.normal(m, 1))",
    "expit(rng.normal(m, s.mean()))",
    "expit(rng.normal(m.mean(), s.mean(), m.size))",
    "expit([rng.choice(a) for a in fit.posterior['a'].values.reshape(-1, 48)])",
]


@pytest.mark.parametrize("result", RIGHT + WRONG)
def test_a_random_analysis_is_judged_by_its_distribution(grade_with, result):
    graded = grade_with("W1", f"def new_tanks(fit, rng):\n    {DRAWS}\n    return {result}")
    assert lost(graded) == ([] if result in RIGHT else ["new_tanks"])


@pytest.mark.parametrize(
    "draws",
    [
        "fit.posterior.a.values.reshape(-1, 48)",
        "fit['posterior']['a'].stack(s=('chain', 'draw')).T.values",
        "fit.posterior.stack(s=('chain', 'draw')).a.T.values",
        "fit.posterior.to_dataset().a.sel(tank=range(48)).values.reshape(-1, 48)",
        "az.extract(fit, var_names='a').T.values",
    ],
)
@pytest.mark.parametrize("container", ["means", "means.to_dict()"])
def test_fits_and_results_come_in_every_usual_shape(grade_with, draws, container):
    source = f"""
    import arviz as az
    def shrinkage_by_density(fit, data):
        means = (data.propsurv - expit({draws}).mean(axis=0)).abs().groupby(data.density).mean()
        return {container}
    """
    assert lost(grade_with("W1", source)) == []


@pytest.mark.parametrize(
    "body",
    [
        "m += s * rng.standard_normal(m.size); return expit(m)",
        "p = fit.posterior; p['new'] = p.a_bar * 0 + rng.normal(p.a_bar, p.sigma_tank); "
        "p['a_bar'] = p['a_bar'] + 1; return expit(fit.posterior['new']).values.ravel()",
        "import arviz as az; d = az.extract(fit); az.ess(fit); "
        "return expit(rng.normal(d.a_bar, d.sigma_tank))",
    ],
)
def test_an_analysis_may_change_its_fit_or_give_it_to_arviz(grade_with, body):
    assert lost(grade_with("W1", f"def new_tanks(fit, rng):\n    {DRAWS}\n    {body}")) == []


def named(result, name):
    return next(check for check in result.checks if check.name == name)


def test_a_known_mistake_gets_its_own_hint_and_another_gets_the_checks(grade_with):
    def hint(result):
        graded = grade_with("W1", f"def new_tanks(fit, rng):\n    {DRAWS}\n    return {result}")
        return named(graded, "new_tanks").hint

    assert hint("expit(m + s.mean() * rng.standard_normal(m.size))").startswith("You use the mean of sigma")
    assert hint("expit(m)").startswith("A new tank is none of the 48.")


def test_a_rank_correlation_is_not_pearsons_and_either_sd_is_right(grade_with):
    source = """
    def spread_of_means(fit):
        d = fit.posterior[["a_bar", "g_bar"]].to_dataframe()
        return dict(d.std(), sum=d.sum(axis=1).std(), correlation=d.corr("METHOD").iloc[0, 1])
    """
    assert lost(grade_with("M5", source.replace("METHOD", "pearson"))) == []
    assert "Spearman" in named(grade_with("M5", source.replace("METHOD", "spearman")), "spread_of_means").hint


NO_DDOF = "def pointwise_penalty(x):\n    return np.var(x, axis=0)\n"
CELLS = "def cell_probabilities(fit, census):\n    return census.true_p * float(fit.posterior.a_bar.mean())\n"
ACTORS = (
    "def new_actors(fit, rng):\n    return expit(rng.normal(_draws(fit, 'a_bar'), 1) + _draws(fit, 'b'))\n"
)
TWO_ACTORS = (
    "def new_actor_change(fit, rng):\n    return new_actors(fit, rng)[:, 1] - new_actors(fit, rng)[:, 0]"
)


@pytest.mark.parametrize(
    ("exercise", "source", "charged"),
    [
        ("M2", NO_DDOF, ["pointwise_penalty"]),
        ("W7", CELLS, ["cell_probabilities"]),
        ("W6", ACTORS, ["new_actors"]),
        # A caller with a slip of its own is still charged.
        ("W6", ACTORS + TWO_ACTORS, ["new_actors", "new_actor_change"]),
        (
            "M2",
            NO_DDOF + "def total_waic(x):\n    return (pointwise_lppd(x) - pointwise_penalty(x)).sum()",
            ["pointwise_penalty", "total_waic"],
        ),
        # A placeholder is no attempt, so nothing stands in for it.
        (
            "M2",
            "def pointwise_penalty(x):\n    return np.zeros(48)",
            ["pointwise_penalty", "total_waic", "compare_models"],
        ),
    ],
)
def test_a_slip_is_charged_once_however_many_analyses_call_it(grade_with, exercise, source, charged):
    assert lost(grade_with(exercise, source)) == charged
