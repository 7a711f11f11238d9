"""Synthetic answers that are right, though written in unusual ways."""

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.transforms import ordered


# E1 wide_model
def precision_and_tanh(data):
    with pm.Model() as model:
        a = pm.Normal("a", mu=0, tau=0.25, shape=len(data))
        pm.Binomial("s", data["density"], (1 + pt.tanh(a / 2)) / 2, observed=data["surv"])
    return model


# W1 multilevel_model
def one_row_for_each_tadpole(data):
    tank = np.repeat(np.arange(len(data)), data["density"])
    alive = np.concatenate([np.arange(n) < s for n, s in zip(data["density"], data["surv"], strict=True)])
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.Gamma("sigma_tank", alpha=1, beta=1)
        a = pm.Normal("a", a_bar, sigma_tank, shape=len(data))
        pm.Bernoulli("alive", logit_p=a[tank], observed=alive.astype(int))
    return model


# W1 half_normal_model
def deaths_with_the_sign_turned(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.TruncatedNormal("sigma_tank", mu=0, sigma=1, lower=0)
        a = pm.Normal("a", a_bar, sigma_tank, shape=48)
        pm.Binomial("dead", data["density"], logit_p=-a, observed=data["density"] - data["surv"])
    return model


# W2 partial_model
def a_likelihood_for_each_density(data):
    with pm.Model() as model:
        a_bar = pm.Deterministic("a_bar", 1.5 * pm.Normal("a_bar_z"))
        sigma_pond = pm.Exponential("sigma_pond", scale=1)
        a = pm.Normal("a", a_bar, sigma_pond, shape=len(data))
        for n, rows in data.groupby("density"):
            pm.Binomial(f"surv_{n}", n=n, logit_p=a[rows["pond"].values - 1], observed=rows["surv"].values)
    return model


# E2 multilevel_model
def design_matrix(data):
    Z = pd.get_dummies(data["group"]).to_numpy(dtype=float)
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_group = pm.Exponential("sigma_group", 1)
        a = pm.Normal("a", a_bar, sigma_group, shape=Z.shape[1])
        b = pm.Normal("b", 0, 0.5)
        odds = pt.exp(pt.dot(Z, a) + data["x"].values * b)
        pm.Binomial("y", n=1, p=odds / (1 + odds), observed=data["y"])
    return model


# E3 multilevel_model
def residuals_as_a_potential(data):
    j = data["group"].values - 1
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 5)
        sigma_group = pm.Exponential("sigma_group", 1)
        a = pm.Normal("a", a_bar, sigma_group, shape=20)
        b = pm.Normal("b")
        sigma = pm.Exponential("sigma", 1)
        residual = data["y"].values - a[j] - b * data["x"].values
        pm.Potential("likelihood", pm.logp(pm.Normal.dist(0, sigma), residual))
    return model


# E4 multilevel_model
def rates_multiplied_and_rows_sorted(data):
    data = data.sort_values(["group", "x"], ascending=False)
    j, labels = pd.factorize(data["group"])
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 3, 0.5)
        sigma_group = pm.Exponential("sigma_group", 1)
        a = pm.Deterministic("a", a_bar - sigma_group * pm.Normal("z", shape=len(labels)))
        b = pm.Normal("b", 0, 1)
        pm.Poisson("y", pt.exp(a)[j] * pt.exp(b * data["x"].values), observed=data["y"].values)
    return model


# E5 cross_classified_model
def both_sigmas_in_one_vector(data):
    with pm.Model() as model:
        sigmas = pm.Exponential("sigmas", 1, shape=2)
        sigma_group = pm.Deterministic("sigma_group", sigmas[0])
        sigma_block = pm.Deterministic("sigma_block", sigmas[1])
        a_bar = pm.Normal("a_bar", 3, 0.5)
        a = pm.Normal("a", a_bar, sigma_group, shape=20)
        g = pm.Normal("g", 0, sigma_block, shape=10)
        b = pm.Normal("b", 0, 1)
        table = a[:, None] + g[None, :]
        eta = table[data["group"].values - 1, data["block"].values - 1] + b * data["x"].values
        pm.Poisson("y", pt.exp(eta), observed=data["y"])
    return model


# H1 multilevel_model
def counts_by_district(data):
    counts = data.groupby("district")["use_contraception"].agg(["sum", "size"])
    with pm.Model(coords={"district": counts.index}) as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_district = pm.Exponential("sigma_district", 1)
        a = pm.Normal("a", a_bar, sigma_district, dims="district")
        pm.Binomial("users", n=counts["size"].values, logit_p=a, observed=counts["sum"].values)
    return model


# H2 pooled_model
def categorical_from_cumulative_odds(data):
    A, C, In = (data[name].values for name in ("action", "contact", "intention"))
    with pm.Model() as model:
        cutpoints = pm.Normal("cutpoints", 0, 1.5, shape=6, transform=ordered, initval=np.arange(6) - 2.5)
        b_a, b_c, b_i, b_ia, b_ic = (pm.Normal(n, 0, 0.5) for n in ["b_a", "b_c", "b_i", "b_ia", "b_ic"])
        phi = b_a * A + b_c * C + b_i * In + b_ia * In * A + b_ic * In * C
        below = pm.math.sigmoid(cutpoints[None, :] - phi[:, None])
        edges = pt.concatenate([pt.zeros((len(data), 1)), below, pt.ones((len(data), 1))], axis=1)
        pm.Categorical("response", p=edges[:, 1:] - edges[:, :-1], observed=data["response"].values - 1)
    return model


# L2 gamma_poisson_model
def successes_and_chance(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 10)
        b = pm.Normal("b", 0, 1)
        scale = pm.Exponential("scale", scale=0.5)
        rate = pt.exp(a + b * np.log(data["population"].values))
        pm.NegativeBinomial("tools", n=scale, p=scale / (scale + rate), observed=data["total_tools"])
    return model


# L1 partial_model
def half_t_with_one_degree(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, tau=0.01)
        sigma_tank = pm.HalfStudentT("sigma_tank", nu=1, sigma=2)
        offset = pm.Normal("offset", 0, sigma_tank, shape=48)
        a = pm.Deterministic("a", offset + a_bar)
        pm.Binomial("surv", data["density"], pt.exp(-pt.softplus(-a)), observed=data["surv"])
    return model


# M3 cauchy_model
def t_with_one_degree(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.Weibull("sigma_tank", alpha=1, beta=1)
        a = pm.Deterministic("a", a_bar + sigma_tank * pm.StudentT("t", nu=1, mu=0, sigma=1, shape=48))
        pm.Binomial("surv", data["density"], logit_p=a, observed=data["surv"])
    return model


# W3 actor_model
def treatments_as_a_table(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_actor = pm.Exponential("sigma_actor", 1)
        a = pm.Deterministic("a", pt.stack([pm.Normal(f"a_{j}", a_bar, sigma_actor) for j in range(1, 8)]))
        b = pm.Normal("b", 0, 0.5, shape=4)
        effect = b.reshape((2, 2))[data["condition"].values, data["prosoc_left"].values]
        pm.Bernoulli("left", logit_p=a[data["actor"].values - 1] + effect, observed=data["pulled_left"])
    return model


# M6 tn_model
def likelihood_centred_on_the_data(data):
    with pm.Model() as model:
        mu = pm.Deterministic("mu", 10 + pm.Normal("shift"))
        pm.StudentT("zero", nu=2, mu=mu - data["y"].values, lam=1, observed=np.zeros(len(data)))
    return model


# W4 centred_model
def precision_of_the_funnel(data):
    with pm.Model() as model:
        v = pm.Normal("v", 0, tau=1 / 9)
        pm.Normal("x", 0, tau=pt.exp(-2 * v))
    return model
