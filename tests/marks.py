"""Short ways to write a model for a test, and to read its result."""

from textwrap import indent

FROGS = "pm.Binomial('surv', n=data['density'].to_numpy(), logit_p=a, observed=data['surv'].to_numpy())"
LOG_LIKELIHOOD = "pm.logp(pm.Binomial.dist(n=data.density, logit_p=a), data.surv.values).sum()"


def builder(name, *lines):
    body = indent("\n".join(lines), " " * 8)
    return f"def {name}(data):\n    with pm.Model() as model:\n{body}\n    return model\n"


def tanks(
    name="multilevel_model",
    a_bar="pm.Normal('a_bar', 0, 1.5)",
    sigma="pm.Exponential('sigma_tank', 1)",
    a="pm.Normal('a', a_bar, sigma, shape=48)",
    likelihood=FROGS,
):
    return builder(name, f"a_bar = {a_bar}", f"sigma = {sigma}", f"a = {a}", likelihood)


def model(result, name="multilevel_model"):
    return next(each for each in result.models if each.name == name)


def lost(result):
    return [check.name for check in result.checks if not check.passed]


def fit_marks(result, name="multilevel_model"):
    checks = [c for c in result.checks if c.kind in ("quantity", "waic") and c.name.startswith(f"{name}:")]
    assert checks
    return [check.outcome for check in checks]
