"""Synthetic wrong answers to the exercises on chimpanzees."""

import pandas as pd
import pymc as pm


def indices(d):
    return d["actor"].values - 1, d["block"].values - 1, (d["prosoc_left"] + 2 * d["condition"]).values


# W3 actor_model
def treatment_formula_reversed(d):
    actor = (d.actor - 1).values
    treatment = (2 * d.prosoc_left + d.condition).values  # wrong: index b
    with pm.Model() as m:
        a_bar = pm.Normal("a_bar", 0.0, 1.5)
        sigma_a = pm.Exponential("sigma_a", 1.0)
        a = pm.Normal("a", a_bar, sigma_a, shape=7)
        b = pm.Normal("b", 0.0, 1.5, shape=4)  # wrong: prior b
        p = pm.math.invlogit(a[actor] + b[treatment])  # wrong: index b
        pm.Binomial("pulled_left", 1, p, observed=d.pulled_left)
    return m


# W3 actor_model
def prosocial_choice_as_outcome(data):
    actor, _, treatment = indices(data)
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_actor = pm.Exponential("sigma_actor", 1)
        a = pm.Normal("a", a_bar, sigma_actor, shape=7)
        b = pm.Normal("b", 0, 0.5, shape=4)
        pm.Bernoulli("y", logit_p=a[actor] + b[treatment], observed=data["chose_prosoc"])  # wrong: outcome pulled_left
    return model


# W3 actor_model
def treatment_as_a_slope(data):
    actor, _, treatment = indices(data)
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_actor = pm.HalfNormal("sigma_actor", 1)  # wrong: prior sigma_actor
        a = pm.Normal("a", a_bar, sigma_actor, shape=7)
        b = pm.Normal("b", 0, 0.5)  # wrong: shape b | term b | index b
        eta = a[actor] + b * treatment  # wrong: shape b | term b | index b
        pm.Bernoulli("pulled_left", logit_p=eta, observed=data["pulled_left"])
    return model


# W3 block_model
def first_edition_priors_on_blocks(d):
    actor, block, treatment = indices(d)
    with pm.Model() as m_12_5:
        sigma_actor = pm.HalfCauchy("sigma_actor", 1.0)  # wrong: prior sigma_actor
        sigma_block = pm.HalfCauchy("sigma_block", 1.0)  # wrong: prior sigma_block
        a_actor = pm.Normal("a_actor", 0.0, sigma_actor, shape=7)
        a_block = pm.Normal("a_block", 0.0, sigma_block, shape=6)
        alpha = pm.Normal("alpha", 0.0, 10.0)  # wrong: prior a_bar
        bt = pm.Normal("bt", 0.0, 10.0, shape=4)  # wrong: prior b
        total = pm.Deterministic("total", alpha + a_actor)
        p = pm.math.invlogit(total[actor] + a_block[block] + bt[treatment])
        pulled_left = pm.Binomial("pulled_left", 1, p, observed=d.pulled_left)
    return m_12_5


# W3 block_model
def blocks_centred_on_the_actors_mean(data):
    actor, block, treatment = indices(data)
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_actor = pm.Exponential("sigma_actor", 1)
        sigma_block = pm.Exponential("sigma_block", 1)
        a = pm.Normal("a", a_bar, sigma_actor, shape=7)
        g = pm.Normal("g", a_bar, sigma_block, shape=6)  # wrong: prior g
        b = pm.Normal("b", 0, 0.5, shape=4)
        pm.Bernoulli("L", pm.math.sigmoid(a[actor] + g[block] + b[treatment]), observed=data["pulled_left"])
    return model


# W3 block_model
def block_term_left_out(data):
    actor_idx, actors = pd.factorize(data.actor)
    block_idx, blocks = pd.factorize(data.block)
    t = data.prosoc_left.values + 2 * data.condition.values
    with pm.Model(coords={"actor": actors, "block": blocks, "treatment": range(4)}) as model:
        a_bar = pm.Normal("a_bar", mu=0, sigma=1.5)
        sigma_actor = pm.Exponential("sigma_actor", lam=1)
        sigma_block = pm.Exponential("sigma_block", lam=1)
        a = pm.Normal("a", mu=a_bar, sigma=sigma_actor, dims="actor")
        g = pm.Normal("g", mu=0, sigma=sigma_block, dims="block")  # wrong: term g
        b = pm.Normal("b", mu=0, sigma=0.25, dims="treatment")  # wrong: prior b
        p = pm.Deterministic("p", pm.math.invlogit(a[actor_idx] + b[t]))  # wrong: term g
        pm.Bernoulli("pulled_left", p=p, observed=data.pulled_left)
    return model


# W3 treatment_model
def treatments_still_unpooled(data):
    actor, block, treatment = indices(data)
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_actor = pm.Exponential("sigma_actor", 1)
        sigma_block = pm.Exponential("sigma_block", 1)
        sigma_treatment = pm.Exponential("sigma_treatment", 1)  # wrong: also term sigma_treatment
        a = pm.Normal("a", a_bar, sigma_actor, shape=7)
        g = pm.Normal("g", 0, sigma_block, shape=6)
        b = pm.Normal("b", 0, 0.5, shape=4)  # wrong: prior b
        pm.Bernoulli("y", logit_p=a[actor] + g[block] + b[treatment], observed=data["pulled_left"])
    return model


# W3 treatment_model
def treatments_get_a_mean_too(data):
    actor, block, _ = indices(data)
    treatment = (data["prosoc_left"] + data["condition"]).values  # wrong: index b
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        b_bar = pm.Normal("b_bar", 0, 1.5)  # wrong: extra b_bar | prior b
        sigma_actor = pm.Exponential("sigma_actor", 1)
        sigma_block = pm.Exponential("sigma_block", 1)
        sigma_treatment = pm.Exponential("sigma_treatment", 1)
        a = pm.Normal("a", a_bar, sigma_actor, shape=7)
        g = pm.Normal("g", 0, sigma_block, shape=6)
        b = pm.Normal("b", b_bar, sigma_treatment, shape=4)  # wrong: extra b_bar | prior b
        pm.Bernoulli("y", logit_p=a[actor] + g[block] + b[treatment], observed=data["pulled_left"])  # wrong: index b
    return model


# W5 non_centred_model
def wrong_sigma_on_the_blocks(d):
    actor, block, treatment = indices(d)
    with pm.Model() as m_13_4nc:
        a_bar = pm.Normal("a_bar", 0.0, 1.5)
        sigma_actor = pm.Exponential("sigma_actor", 1.0)
        sigma_block = pm.Exponential("sigma_block", 1.0)  # wrong: also term sigma_block
        z = pm.Normal("z", 0.0, 1.0, shape=7)
        x = pm.Normal("x", 0.0, 1.0, shape=6)  # wrong: prior g
        a = pm.Deterministic("a", a_bar + z * sigma_actor)
        g = pm.Deterministic("g", x * sigma_actor)  # wrong: prior g
        b = pm.Normal("b", 0.0, 0.5, shape=4)
        pm.Binomial("pulled_left", 1, pm.math.invlogit(a[actor] + g[block] + b[treatment]), observed=d.pulled_left)
    return m_13_4nc


# W5 non_centred_model
def brackets_in_the_wrong_place(data):
    actor, block, treatment = indices(data)
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_actor = pm.Exponential("sigma_actor", 1)
        sigma_block = pm.Exponential("sigma_block", 2)  # wrong: prior sigma_block
        a_raw = pm.Normal("a_raw", shape=7)  # wrong: prior a
        g_raw = pm.Normal("g_raw", shape=6)
        a = pm.Deterministic("a", (a_bar + a_raw) * sigma_actor)  # wrong: prior a
        g = pm.Deterministic("g", g_raw * sigma_block)
        b = pm.Normal("b", 0, 0.5, shape=4)
        pm.Bernoulli("y", logit_p=a[actor] + g[block] + b[treatment], observed=data["pulled_left"])
    return model


# W5 non_centred_model
def scaled_twice(data):
    actor, block, treatment = indices(data)
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_actor = pm.Exponential("sigma_actor", 1)
        sigma_block = pm.Exponential("sigma_block", 1)
        z_a = pm.Normal("z_a", 0, 1, shape=7)
        z_g = pm.Normal("z_g", 0, sigma_block, shape=6)  # wrong: prior g
        a = pm.Deterministic("a", a_bar + sigma_actor * z_a)
        g = pm.Deterministic("g", sigma_block * z_g)  # wrong: prior g
        b = pm.Normal("b", 0, 0.5, shape=4)
        eta = a[actor] + g[block]
        eta += b[treatment]
        pm.Bernoulli("y", p=pm.math.invprobit(eta), observed=data["pulled_left"])  # wrong: link pulled_left
    return model


# M5 grand_mean_model
def block_model_handed_in_again(data):  # wrong: missing g_bar | prior g
    actor, block, treatment = indices(data)
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma_actor = pm.Exponential("sigma_actor", 1)
        sigma_block = pm.Exponential("sigma_block", 1)
        a = pm.Normal("a", a_bar, sigma_actor, shape=7)
        g = pm.Normal("g", 0, sigma_block, shape=6)  # wrong: also prior g
        b = pm.Normal("b", 0, 0.5, shape=4)
        pm.Bernoulli("y", logit_p=a[actor] + g[block] + b[treatment], observed=data["pulled_left"])
    return model


# M5 grand_mean_model
def greek_names_and_wide_means(d):
    actor, block, treatment = indices(d)
    with pm.Model() as m:
        alpha_bar = pm.Normal("alpha_bar", 0, 10)  # wrong: prior a_bar
        gamma_bar = pm.Normal("gamma_bar", 0, 10)  # wrong: prior g_bar
        sigma_alpha = pm.Exponential("sigma_alpha", 1)
        sigma_gamma = pm.Exponential("sigma_gamma", 1)
        alpha = pm.Normal("alpha", alpha_bar, sigma_alpha, shape=7)
        gamma = pm.Normal("gamma", gamma_bar, sigma_gamma, shape=6)
        beta = pm.Normal("beta", 0, 0.5, shape=4)
        p = pm.math.invlogit(alpha[actor] + gamma[block] + beta[treatment])
        pm.Bernoulli("L", p, observed=d["pulled_left"])
    return m
