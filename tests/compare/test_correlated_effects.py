"""Varying slopes, written as tutorials write them: in tables, and with no name for each part."""

import pytest
from marks import builder

UNNAMED = {
    "means in the linear model": (
        "a, b = pm.Normal('a', 0, 1.5), pm.Normal('b', 0, 0.5)",
        "v = pt.dot(chol, pm.Normal('z', shape=(2, 60))).T",
        "eta = a + v[index, 0] + (b + v[index, 1]) * data.urban.values",
    ),
    "effects about zero": (
        "a, b = pm.Normal('alpha', 0, 1.5), pm.Normal('beta', 0, 0.5)",
        "u = pm.MvNormal('u', np.zeros(2), chol=chol, shape=(60, 2))",
        "eta = a + u[index, 0] + (b + u[index, 1]) * data.urban.values",
    ),
    "a table and a design matrix": (
        "mu = pm.Normal('mu', 0, np.array([1.5, 0.5]), shape=2)",
        "ab = pm.Deterministic('ab', mu + pm.Normal('z', shape=(60, 2)) @ chol.T)",
        "eta = (ab[index] * np.c_[np.ones(index.size), data.urban]).sum(axis=1)",
    ),
}


@pytest.mark.parametrize("form", UNNAMED)
@pytest.mark.parametrize(("eta", "told"), [(2, []), (4, [("prior", "rho", 4)])])
def test_slopes_need_none_of_the_statements_names(examined, form, eta, told):
    source = builder(
        "slopes_model",
        "index = pd.factorize(-data.district, sort=True)[0]",
        f"chol = pm.LKJCholeskyCov('chol', n=2, eta={eta}, sd_dist=pm.Exponential.dist(1))[0]",
        *UNNAMED[form],
        "pm.Bernoulli('y', logit_p=eta, observed=data.use_contraception)",
    )
    found = examined("L4", source)
    assert (found.verdict, found.told) == ("differs" if told else "same", told)
