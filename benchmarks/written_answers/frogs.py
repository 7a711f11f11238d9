"""Synthetic wrong answers to the exercises on tadpoles."""

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt


# E1 wide_model
def variance_for_sd(data):
    with pm.Model() as m:
        a = pm.Normal("a", mu=0, sigma=2**2, shape=len(data))  # wrong: prior a
        pm.Binomial("S", n=data.density.values, p=pm.math.invlogit(a), observed=data.surv.values)
    return m


# E1 narrow_model
def one_intercept_for_all(data):
    model = pm.Model()
    with model:
        a = pm.Normal("a", 0, 1)  # wrong: shape a
        p = pm.math.sigmoid(a)  # wrong: also index a
        y = pm.Binomial("y", n=data["density"], p=p, observed=data["surv"])
    return model


# E1 wide_model
def precision_from_bugs(data):
    tank = np.arange(48)
    with pm.Model() as m:
        alpha = pm.Normal("alpha", mu=0, tau=2, shape=48)  # wrong: prior a
        theta = pm.Deterministic("theta", pm.math.invlogit(alpha[tank]))
        pm.Binomial("obs", n=35, p=theta, observed=data["surv"])  # wrong: argument surv
    return m


# W1 single_model
def first_edition_fixed_tanks(d):
    tank = np.arange(d.shape[0])
    with pm.Model() as m_12_1:
        a_tank = pm.Normal("a_tank", 0, 5, shape=d.shape[0])  # wrong: prior a
        p = pm.math.invlogit(a_tank[tank])
        surv = pm.Binomial("surv", n=d.density, p=p, observed=d.surv)
    return m_12_1


# W1 multilevel_model
def first_edition_varying_tanks(d):
    tank = np.arange(d.shape[0])
    with pm.Model() as m_12_2:
        a = pm.Normal("a", 0.0, 1.0)  # wrong: prior a_bar
        sigma = pm.HalfCauchy("sigma", 1.0)  # wrong: prior sigma_tank
        a_tank = pm.Normal("a_tank", a, sigma, shape=d.shape[0])
        p = pm.math.invlogit(a_tank[tank])
        surv = pm.Binomial("surv", n=d.density, p=p, observed=d.surv)
    return m_12_2


# W1 multilevel_model
def hyperpriors_never_used(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)  # wrong: also term a_bar
        sigma_tank = pm.Exponential("sigma_tank", 1)  # wrong: also term sigma_tank
        a = pm.Normal("a", 0, 1.5, shape=48)  # wrong: prior a
        pm.Binomial("surv", n=data["density"], logit_p=a, observed=data["surv"])
    return model


# W1 half_normal_model
def pasted_and_grouped_by_density(data):
    tank, levels = pd.factorize(data["density"])  # wrong: index a | shape a
    with pm.Model(coords={"tank": levels}) as model:
        a_bar = pm.Normal("a_bar", mu=0, sigma=1.5)
        sigma_tank = pm.Exponential("sigma_tank", lam=1)  # wrong: prior sigma_tank
        a = pm.Normal("a", mu=a_bar, sigma=sigma_tank, dims="tank")  # wrong: index a | shape a
        p = pm.Deterministic("p", pm.math.invlogit(a[tank]))  # wrong: index a | shape a
        pm.Binomial("surv", n=data["density"], p=p, observed=data["surv"])  # wrong: index a | shape a
    return model


# W1 multilevel_model
def proportions_as_normal(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.Exponential("sigma_tank", 1)
        a = pm.Normal("a", a_bar, sigma_tank, shape=len(data))
        p = pm.math.invlogit(a)  # wrong: also link surv
        pm.Normal("obs", mu=p, sigma=0.1, observed=data["propsurv"])  # wrong: family surv; outcome surv
    return model


# W1 multilevel_model
def offsets_not_standard(data):
    N, S = data["density"].to_numpy(), data["surv"].to_numpy()
    with pm.Model() as frogs:
        mu = pm.Normal("mu", 0, 1)  # wrong: prior a_bar
        tau = pm.Exponential("tau", 1)
        z = pm.Normal("z", 0, 1.5, size=48)  # wrong: prior a
        a = pm.Deterministic("a", mu + z * tau)  # wrong: prior a
        pm.Binomial("S", N, pm.invlogit(a), observed=S)
    return frogs


# W1 half_normal_model
def probability_passed_as_log_odds(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.HalfNormal("sigma_tank", 1.5)  # wrong: prior sigma_tank
        a = pm.Normal("a", a_bar, sigma_tank, shape=48)
        p = pm.Deterministic("p", pm.math.sigmoid(a))  # wrong: link surv
        pm.Binomial(
            "surv",
            n=data["density"].values,
            logit_p=p,  # wrong: link surv
            observed=data["surv"].values,
        )
    return model


# W2 partial_model
def truth_used_as_prior(dsim):
    pond = dsim["pond"].values - 1
    with pm.Model() as m13_3:
        a_bar = pm.Normal("a_bar", 1.5, 1.5)  # wrong: prior a_bar
        sigma = pm.Exponential("sigma", 1.5)  # wrong: prior sigma_pond
        a_pond = pm.Normal("a_pond", a_bar, sigma, shape=60)
        Si = pm.Binomial("Si", dsim["density"], pm.math.invlogit(a_pond[pond]), observed=dsim["surv"])
    return m13_3


# W2 partial_model
def spare_element_for_label_zero(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_pond = pm.Uniform("sigma_pond", 0, 10)  # wrong: prior sigma_pond
        a = pm.Normal("a", a_bar, sigma_pond, shape=61)  # wrong: also shape a
        eta = a[data["pond"].values]  # wrong: also index a
        pm.Binomial("surv", n=data["density"], logit_p=eta, observed=data["surv"])
    return model


# W2 partial_model
def sigma_fixed_at_the_truth(data):  # wrong: missing sigma_pond | prior a
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        a = pm.Normal("a", a_bar, 1.5, shape=len(data))  # wrong: also prior a
        p = 1 / (1 + pm.math.exp(a))  # wrong: link surv | term a | outcome surv
        pm.Binomial("surv", n=data["density"], p=p, observed=data["surv"])  # wrong: link surv | term a | outcome surv
    return model


# L1 complete_model
def flat_on_the_probability(data):
    with pm.Model() as pooled:
        a = pm.Beta("a", 1, 1)  # wrong: prior a
        pm.Binomial("surv", n=data.density, p=a, observed=data.surv)  # wrong: also link surv
    return pooled


# L1 complete_model
def unpooled_where_pooled_was_asked(data):
    with pm.Model() as pooled:
        a = pm.Normal("a", 0, 10, shape=data.shape[0])  # wrong: shape a
        pm.Binomial("surv", n=data.density, logit_p=a, observed=data.surv)  # wrong: also index a
    return pooled


# L1 no_pooling_model
def counts_as_poisson(data):
    with pm.Model() as m:
        a = pm.Normal("a", 0, 10, shape=48)
        rate = pm.math.exp(a)  # wrong: also link surv
        pm.Poisson("surv", rate, observed=data["surv"])  # wrong: family surv
    return m


# L1 partial_model
def priors_left_from_w1(data):
    with pm.Model(coords={"tank": data.index}) as m:
        n = pm.Data("n", data["density"].values, dims="tank")
        a_bar = pm.Normal("a_bar", 0, 1.5)  # wrong: prior a_bar
        sigma_tank = pm.HalfNormal("sigma_tank", 2)  # wrong: prior sigma_tank
        a = pm.Normal("a", a_bar, pm.math.sqrt(sigma_tank), dims="tank")  # wrong: prior a
        pm.Binomial("surv", n=n, logit_p=a, observed=data["surv"].values, dims="tank")
    return m


# M3 cauchy_model
def first_edition_cauchy(d):
    with pm.Model() as m_12M3:
        alpha = pm.Normal("alpha", 0, 1)  # wrong: prior a_bar
        sigma = pm.HalfCauchy("sigma", 1)  # wrong: prior sigma_tank
        alpha_tank = pm.Cauchy("alpha_tank", alpha, sigma, shape=len(d))
        pm.Binomial("s", n=d["density"], p=pm.math.invlogit(alpha_tank), observed=d["surv"])
    return m_12M3


# M3 cauchy_model
def cauchy_on_the_wrong_line(data):
    with pm.Model() as model:
        a_bar = pm.Cauchy("a_bar", 0, 1.5)  # wrong: prior a_bar
        sigma_tank = pm.Exponential("sigma_tank", 1)
        a = pm.Normal("a", a_bar, sigma_tank, shape=48)  # wrong: prior a
        pm.Binomial("surv", data["density"], logit_p=a, observed=data["surv"])
    return model


# M3 cauchy_model
def half_cauchy_tanks(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.Exponential("sigma_tank", 1)
        raw = pm.HalfCauchy("raw", 1, shape=48)  # wrong: prior a
        a = pm.Deterministic("a", a_bar + sigma_tank * raw)  # wrong: prior a
        pm.Binomial("surv", data["density"], logit_p=a, observed=data["surv"])
    return model


# M4 student_t_model
def degrees_of_freedom_learned(data):
    with pm.Model() as model:
        nu = pm.Gamma("nu", 2, 0.1)  # wrong: extra nu | prior a
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.Exponential("sigma_tank", 1)
        a = pm.StudentT("a", nu=nu, mu=a_bar, sigma=sigma_tank, shape=48)  # wrong: extra nu | prior a
        pm.Binomial("surv", n=data["density"], p=pm.math.invlogit(a), observed=data["surv"])
    return model


# M4 student_t_model
def lam_for_the_scale(data):
    with pm.Model() as model:
        abar = pm.Normal("abar", 0, 15)  # wrong: prior a_bar
        s = pm.Exponential("s", 1)
        a = pm.StudentT("a", nu=2, mu=abar, lam=s, shape=48)  # wrong: prior a
        pm.Binomial("surv", n=data["density"], p=pm.math.invlogit(a), observed=data["surv"])
    return model


# H4 pred_model
def fixed_prior_on_the_treatment(data):  # wrong: missing sigma_pred | prior g_pred
    pred = (data["pred"] == "pred").astype(int).values
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.Exponential("sigma_tank", 1)
        a = pm.Normal("a", a_bar, sigma_tank, shape=48)
        g_pred = pm.Normal("g_pred", 0, 1, shape=2)  # wrong: also prior g_pred
        pm.Binomial("surv", data["density"], logit_p=a + g_pred[pred], observed=data["surv"])
    return model


# H4 size_model
def pasted_with_the_old_column(data):
    size_idx = pd.Categorical(data["pred"]).codes  # wrong: index g_size
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.Exponential("sigma_tank", 1)
        sigma_size = pm.Exponential("sigma_size", 1)
        a = pm.Normal("a", a_bar, sigma_tank, shape=48)
        g_size = pm.Normal("g_size", 0, sigma_size, shape=2)
        eta = a + g_size[size_idx]  # wrong: index g_size
        pm.Binomial("surv", data["density"], logit_p=eta, observed=data["surv"])
    return model


# H4 both_model
def one_sigma_used_twice(data):
    P = pd.factorize(data["pred"])[0]
    G = pd.factorize(data["size"])[0]
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.Exponential("sigma_tank", 1)
        sigma_pred = pm.Exponential("sigma_pred", 1)
        sigma_size = pm.Exponential("sigma_size", 1)  # wrong: also term sigma_size
        a = pm.Normal("a", 0, sigma_tank, shape=48)  # wrong: prior a | term a_bar
        g_pred = pm.Normal("g_pred", 0, sigma_pred, shape=2)
        g_size = pm.Normal("g_size", 0, sigma_pred, shape=2)  # wrong: prior g_size
        logit_p = a + g_pred[P] + g_size[G]  # wrong: prior a | term a_bar
        pm.Binomial("surv", data["density"], logit_p=logit_p, observed=data["surv"])
    return model


# H4 interaction_model
def cells_by_adding_codes(data):
    pred = np.where(data["pred"] == "no", 0, 1)
    size = np.where(data["size"] == "big", 0, 1)
    cell = pred + size  # wrong: index g_cell
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sd = {k: pm.Exponential(f"sigma_{k}", 1) for k in ["tank", "pred", "size", "cell"]}
        a = pm.Normal("a", a_bar, sd["tank"], shape=48)
        g_pred = pm.Normal("g_pred", 0, sd["pred"], shape=2)
        g_size = pm.Normal("g_size", 0, sd["size"], shape=2)
        g_cell = pm.Normal("g_cell", 0, sd["cell"], shape=4)
        p = pm.math.invlogit(a + g_pred[pred] + g_size[size] + g_cell[cell])  # wrong: index g_cell
        pm.Binomial("surv", data["density"], p, observed=data["surv"])
    return model


# M1 pred_model
def effect_outside_the_link(data):
    pred = (data["pred"] == "pred").to_numpy().astype(float)
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.Exponential("sigma_tank", 1)
        a = pm.Normal("a", a_bar, sigma_tank, shape=48)
        b_pred = pm.Normal("b_pred", 0, 1)
        p = pt.clip(pm.math.invlogit(a) + b_pred * pred, 0.001, 0.999)  # wrong: link surv | term b_pred
        pm.Binomial("surv", data["density"], p, observed=data["surv"])  # wrong: link surv | term b_pred
    return model


# M1 both_model
def size_declared_and_forgotten(d):
    pred = (d["pred"] == "pred").astype(int).values
    big = (d["size"] == "big").astype(int).values
    with pm.Model() as m:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.Exponential("sigma_tank", 1)
        a = pm.Normal("a", a_bar, sigma_tank, shape=48)
        b_pred = pm.Normal("b_pred", 0, 1)
        b_size = pm.Normal("b_size", 0, 1)  # wrong: term b_size | missing b_size | term size
        eta = a + b_pred * pred  # wrong: term b_size | missing b_size | term size
        pm.Binomial("surv", d["density"], pm.math.invlogit(eta), observed=d["surv"])
    return m


# M2 tank_model
def cloglog_tanks(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 2)
        sigma_tank = pm.HalfNormal("sigma_tank", 1)
        a = pm.Normal("a", a_bar, sigma_tank, shape=48)
        p = 1 - pt.exp(-pt.exp(a))  # wrong: link surv
        pm.Binomial("surv", data["density"], p, observed=data["surv"])  # wrong: link surv
    return model


# L3 null_model
def sigma_declared_but_fixed_scale(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_tank = pm.Exponential("sigma_tank", 1)  # wrong: also term sigma_tank
        a = pm.Normal("a", a_bar, 1, shape=48)  # wrong: prior a
        pm.Binomial("surv", data["density"], logit_p=a, observed=data["surv"])
    return model


# L3 additive_model
def survivors_as_poisson(data):
    X = pd.get_dummies(data[["pred", "size"]], drop_first=True).to_numpy(dtype=float)
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 2)
        sigma_tank = pm.Exponential("sigma_tank", 1)
        a = pm.Normal("a", a_bar, sigma_tank, shape=48)
        beta = pm.Normal("beta", 0, 1, shape=2)
        mu = data["density"].values * pm.math.exp(a + pm.math.dot(X, beta))  # wrong: also link surv
        pm.Poisson("surv", mu, observed=data["surv"])  # wrong: family surv
    return model
