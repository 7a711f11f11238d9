"""Synthetic wrong answers to the exercises on simulated groups, districts and the survey."""

import numpy as np
import pandas as pd
import pymc as pm


# E2 multilevel_model
def slope_without_its_predictor(data):
    group, groups = pd.factorize(data["group"], sort=True)
    with pm.Model(coords={"group": groups}) as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_group = pm.Exponential("sigma_group", 1)
        a = pm.Normal("a", a_bar, sigma_group, dims="group")
        b = pm.Normal("b", 0, 0.5)
        pm.Bernoulli("y", logit_p=a[group] + b, observed=data["y"])  # wrong: term b
    return model


# E2 multilevel_model
def simulation_values_as_priors(data):
    group, groups = pd.factorize(data["group"], sort=True)
    with pm.Model(coords={"group": groups}) as model:
        a_bar = pm.Normal("a_bar", -0.5, 1.5)  # wrong: prior a_bar
        sigma_group = pm.Exponential("sigma_group", 1)
        a = pm.Normal("a", a_bar, sigma_group, dims="group")
        b = pm.Normal("b", 0.7, 0.5)  # wrong: prior b
        pm.Bernoulli("y", logit_p=a[group] + b * data["x"].to_numpy(), observed=data["y"])
    return model


# E2 multilevel_model
def a_slope_for_every_group(df):
    g = df.group.values - 1
    with pm.Model() as hierarchical:
        mu_a = pm.Normal("mu_a", mu=0.0, sigma=1.5)
        sigma_a = pm.Exponential("sigma_a", 1.0)
        a = pm.Normal("a", mu=mu_a, sigma=sigma_a, shape=20)
        b = pm.Normal("b", mu=0.0, sigma=0.5, shape=20)  # wrong: shape b
        y_hat = a[g] + b[g] * df.x.values  # wrong: also index b | term b
        y_like = pm.Bernoulli("y_like", p=pm.math.sigmoid(y_hat), observed=df.y)
    return hierarchical


# E3 multilevel_model
def groups_sigma_in_the_likelihood(data):
    idx = data["group"].to_numpy() - 1
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 5)
        sigma_group = pm.Exponential("sigma_group", 1)
        sigma = pm.Exponential("sigma", 1)  # wrong: also term sigma
        a = pm.Normal("a", a_bar, sigma_group, shape=20)
        b = pm.Normal("b", 0, 1)
        mu = a[idx] + b * data["x"].to_numpy()
        pm.Normal("y", mu, sigma_group, observed=data["y"])  # wrong: argument y
    return model


# E3 multilevel_model
def radon_tutorial_priors(data):
    county, names = data.group.factorize()
    with pm.Model(coords={"county": names}) as varying_intercept:
        x = pm.Data("x", data.x.values)
        county_idx = pm.Data("county_idx", county)
        mu_a = pm.Normal("mu_a", mu=0.0, sigma=10.0)  # wrong: prior a_bar
        sigma_a = pm.Exponential("sigma_a", 1)
        alpha = pm.Normal("alpha", mu=mu_a, sigma=sigma_a, dims="county")
        beta = pm.Normal("beta", mu=0.0, sigma=10.0)  # wrong: prior b
        sd_y = pm.HalfCauchy("sd_y", 5)  # wrong: prior sigma
        y_hat = alpha[county_idx] + beta * x
        pm.Normal("y_like", mu=y_hat, sigma=sd_y, observed=data.y.values)
    return varying_intercept


# E3 multilevel_model
def everything_standardised(data):
    idx = pd.Categorical(data["group"]).codes
    x = ((data["x"] - data["x"].mean()) / data["x"].std()).values  # wrong: term b
    y = ((data["y"] - data["y"].mean()) / data["y"].std()).values  # wrong: outcome y
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 5)
        sigma_group = pm.Exponential("sigma_group", 1)
        a = pm.Normal("a", a_bar, sigma_group, shape=20)
        b = pm.Normal("b", 0, 1)
        sigma = pm.Exponential("sigma", 1)
        mu = a[idx] + b * x  # wrong: term b
        pm.Normal("y", mu, sigma, observed=y)  # wrong: outcome y
    return model


# E3 multilevel_model
def variances_throughout(data):
    j = data["group"].values - 1
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 25)  # wrong: prior a_bar
        sigma_group = pm.Exponential("sigma_group", 1)
        a = pm.Normal("a", a_bar, sigma_group**2, shape=20)  # wrong: prior a
        b = pm.Normal("b", 0, 1)
        sigma = pm.Exponential("sigma", 1)
        pm.Normal("y", a[j] + b * data["x"].values, sigma**2, observed=data["y"])  # wrong: argument y
    return model


# E4 multilevel_model
def only_the_intercept_exponentiated(data):
    group = data["group"].values - 1
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 3, 0.5)
        sigma_group = pm.Exponential("sigma_group", 1)
        a = pm.Normal("a", a_bar, sigma_group, shape=20)
        b = pm.Normal("b", 0, 1)
        rate = pm.math.exp(a[group]) + b * data["x"].values  # wrong: link y | term b
        pm.Poisson("y", rate, observed=data["y"])  # wrong: link y | term b
    return model


# E4 multilevel_model
def log_link_forgotten(data):
    group, groups = pd.factorize(data["group"], sort=True)
    with pm.Model(coords={"group": groups}) as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)  # wrong: prior a_bar
        sigma_group = pm.Exponential("sigma_group", 1)
        a = pm.Normal("a", a_bar, sigma_group, dims="group")
        b = pm.Normal("b", 0, 1)
        lam = a[group] + b * data["x"].to_numpy()  # wrong: link y
        pm.Poisson("y", mu=lam, observed=data["y"])  # wrong: link y
    return model


# E4 multilevel_model
def overdispersion_added(data):
    group = data["group"].values - 1
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 3, 0.5)
        sigma_group = pm.Exponential("sigma_group", 1)
        a = pm.Normal("a", a_bar, sigma_group, shape=20)
        b = pm.Normal("b", 0, 1)
        phi = pm.Exponential("phi", 1)  # wrong: also extra phi
        mu = pm.math.exp(a[group] + b * data["x"].values)
        pm.NegativeBinomial("y", mu=mu, alpha=phi, observed=data["y"])  # wrong: family y
    return model


# E5 cross_classified_model
def block_effect_as_a_slope(data):
    gi, bi = data["group"].values - 1, data["block"].values - 1
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 3, 0.5)
        sigma_group = pm.Exponential("sigma_group", 1)
        sigma_block = pm.Exponential("sigma_block", 1)
        a = pm.Normal("a", a_bar, sigma_group, shape=20)
        g = pm.Normal("g", 0, sigma_block, shape=10)
        b = pm.Normal("b", 0, 1)
        log_rate = a[gi] + g[bi] * data["x"].values + b * data["x"].values  # wrong: term g | index g
        pm.Poisson("y", pm.math.exp(log_rate), observed=data["y"])
    return model


# E5 cross_classified_model
def blocks_not_added(data):  # wrong: missing g; also missing sigma_block
    gi = data["group"].values - 1
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 3, 5)  # wrong: prior a_bar
        sigma_group = pm.Exponential("sigma_group", 1)
        a = pm.Normal("a", a_bar, sigma_group, shape=20)
        b = pm.Normal("b", 0, 1)
        pm.Poisson("y", pm.math.exp(a[gi] + b * data["x"].values), observed=data["y"])
    return model


# E5 cross_classified_model
def one_sigma_for_both_clusters(data):  # wrong: missing sigma_block | missing sigma_group | prior g | prior a
    gi, bi = data["group"].values - 1, data["block"].values - 1
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 3, 0.5)
        sigma = pm.Exponential("sigma", 1)
        a = pm.Normal("a", a_bar, sigma, shape=20)
        g = pm.Normal("g", 0, sigma, shape=10)
        b = pm.Normal("b", 0, 1)
        eta = a[gi] + g[bi] + b * data["x"].values
        pm.Poisson("y", np.exp(eta), observed=data["y"])
    return model


# H1 fixed_model
def first_edition_districts(d):
    d = d.copy()
    d["district_id"] = d["district"].astype("category").cat.codes
    with pm.Model() as m_fixed:
        a_district = pm.Normal("a_district", 0, 10, shape=d.district_id.nunique())  # wrong: prior a
        p = pm.math.invlogit(a_district[d.district_id.values])
        pm.Binomial("use", n=1, p=p, observed=d.use_contraception)
    return m_fixed


# H1 multilevel_model
def urban_added_from_the_next_chapter(data):
    did = np.unique(data["district"], return_inverse=True)[1]
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1)  # wrong: prior a_bar
        sigma_district = pm.Exponential("sigma_district", 1)
        a = pm.Normal("a", a_bar, sigma_district, shape=int(did.max()) + 1)
        bU = pm.Normal("bU", 0, 0.5)  # wrong: extra bU
        eta = a[did] + bU * data["urban"].values  # wrong: extra bU
        pm.Bernoulli("C", logit_p=eta, observed=data["use_contraception"])
    return model


# H1 multilevel_model
def sigma_given_a_normal_prior(data):
    idx, districts = pd.factorize(data["district"], sort=True)
    with pm.Model(coords={"district": districts}) as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_district = pm.Normal("sigma_district", 1, 1)  # wrong: prior sigma_district
        a = pm.Normal("a", a_bar, sigma_district, dims="district")
        pm.Bernoulli("use", logit_p=a[idx], observed=data["use_contraception"])
    return model


# H1 multilevel_model
def rows_with_children_only(data):
    idx, districts = pd.factorize(data["district"], sort=True)
    keep = (data["living_children"] > 1).to_numpy()  # wrong: outcome use_contraception
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_district = pm.Exponential("sigma_district", 1)
        a = pm.Normal("a", a_bar, sigma_district, shape=len(districts))
        pm.Bernoulli("use", logit_p=a[idx[keep]], observed=data["use_contraception"][keep])  # wrong: outcome use_contraception
    return model


# W7 survey_model
def minus_sign_dropped_in_a_loop(data):
    with pm.Model() as model:
        eta = pm.Normal("a_bar", 1, 1)  # wrong: prior a_bar
        for name in ["age", "decade", "educ", "state"]:
            codes, labels = pd.factorize(data[name], sort=True)
            sigma = pm.Exponential(f"sigma_{name}", 1)
            eta = eta + pm.Normal(f"g_{name}", 0, sigma, shape=len(labels))[codes]
        pm.Bernoulli("kept_name", logit_p=eta, observed=data["kept_name"])
    return model


# W7 survey_model
def decade_indexed_by_education(data):
    age, decade, educ, state = (pd.Categorical(data[c]).codes for c in ["age", "decade", "educ", "state"])
    with pm.Model() as mrp:
        a_bar = pm.Normal("a_bar", -1, 1)
        sigma_age = pm.Exponential("sigma_age", 1)
        sigma_decade = pm.Exponential("sigma_decade", 1)
        sigma_educ = pm.Exponential("sigma_educ", 1)
        sigma_state = pm.HalfNormal("sigma_state", 1)  # wrong: prior sigma_state
        g_age = pm.Normal("g_age", 0, sigma_age, shape=6)
        g_decade = pm.Normal("g_decade", 0, sigma_decade, shape=5)
        g_educ = pm.Normal("g_educ", 0, sigma_educ, shape=5)
        g_state = pm.Normal("g_state", 0, sigma_state, shape=20)
        eta = (
            a_bar
            + g_age[age]
            + g_decade[educ]  # wrong: index g_decade
            + g_educ[educ]
            + g_state[state]
        )
        pm.Bernoulli("kept", logit_p=eta, observed=data["kept_name"])
    return mrp


# W7 survey_model
def grand_mean_left_out_of_the_sum(data):
    def effect(column):
        codes, labels = pd.factorize(data[column], sort=True)
        z = pm.Normal(f"z_{column}", shape=len(labels))
        return pm.Deterministic(f"g_{column}", z * pm.Exponential(f"sigma_{column}", 1))[codes]

    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", -1, 1)  # wrong: term a_bar
        eta = effect("age") + effect("decade") + effect("educ") + effect("state")  # wrong: term a_bar
        pm.Bernoulli("kept_name", pm.math.invlogit(eta), observed=data["kept_name"])
    return model
