"""Synthetic wrong answers to the exercises on trolleys, island tools, tails and the funnel."""

import numpy as np
import pandas as pd
import pymc as pm
from pymc.distributions.transforms import ordered

START = np.linspace(-2, 2, 6)


def dilemmas(d):
    return d["action"].values, d["contact"].values, d["intention"].values


# H2 pooled_model
def first_edition_trolley(d):
    A, C, In = dilemmas(d)
    with pm.Model() as m11_3:
        a = pm.Normal("a", 0.0, 10.0, transform=ordered, shape=6, initval=START)  # wrong: prior cutpoints
        b_a = pm.Normal("b_a", 0.0, 0.5)
        b_c = pm.Normal("b_c", 0.0, 0.5)
        b_i = pm.Normal("b_i", 0.0, 0.5)
        b_ia = pm.Normal("b_ia", 0.0, 10.0)  # wrong: prior b_ia
        b_ic = pm.Normal("b_ic", 0.0, 10.0)  # wrong: prior b_ic
        phi = b_a * A + b_c * C + b_i * In + b_ia * A * In + b_ic * C * In
        pm.OrderedLogistic("y", phi, a, observed=d.response - 1, compute_p=False)
    return m11_3


# H2 pooled_model
def brackets_lost(data):
    A, C, In = dilemmas(data)
    with pm.Model() as model:
        cutpoints = pm.Normal("cutpoints", 0, 1.5, shape=6, transform=ordered, initval=START)
        b_a, b_c, b_i, b_ia, b_ic = (pm.Normal(n, 0, 0.5) for n in ["b_a", "b_c", "b_i", "b_ia", "b_ic"])
        phi = b_a * A + b_c * C + b_i + b_ia * A + b_ic * C * In  # wrong: term b_i; term b_ia
        pm.OrderedLogistic("response", eta=phi, cutpoints=cutpoints, observed=data["response"] - 1, compute_p=False)
    return model


# H2 pooled_model
def no_interactions(data):  # wrong: missing b_ia; missing b_ic
    A, C, In = dilemmas(data)
    with pm.Model() as model:
        kappa = pm.Normal("kappa", 0, 1.5, shape=6, transform=ordered, initval=START)
        bA = pm.Normal("bA", 0, 0.5)
        bC = pm.Normal("bC", 0, 0.5)
        bI = pm.Normal("bI", 0, 0.5)
        pm.OrderedLogistic("R", bA * A + bC * C + bI * In, kappa, observed=data["response"] - 1, compute_p=False)
    return model


# H2 person_model
def ordered_probit_people(data):
    A, C, In = dilemmas(data)
    person, people = pd.factorize(data["id"])
    with pm.Model() as model:
        cutpoints = pm.Normal("cutpoints", 0, 1.5, shape=6, transform=ordered, initval=START)
        b_a, b_c, b_i, b_ia, b_ic = (pm.Normal(n, 0, 0.5) for n in ["b_a", "b_c", "b_i", "b_ia", "b_ic"])
        a_bar = pm.Normal("a_bar", 0, 1.5)  # wrong: prior a_bar
        sigma_id = pm.Exponential("sigma_id", 1)
        a = pm.Normal("a", a_bar, sigma_id, shape=len(people))
        phi = a[person] + b_a * A + b_c * C + (b_i + b_ia * A + b_ic * C) * In
        pm.OrderedProbit("R", phi, cutpoints, observed=data["response"] - 1, compute_p=False)  # wrong: family response | link response
    return model


# H3 story_model
def people_centred_on_zero(data):  # wrong: missing a_bar | prior a
    A, C, In = dilemmas(data)
    person, people = pd.factorize(data["id"])
    story, stories = pd.factorize(data["story"])
    with pm.Model(coords={"id": people, "story": stories}) as model:
        cutpoints = pm.Normal("cutpoints", 0, 1.5, shape=6, transform=ordered, initval=START)
        b_a, b_c, b_i, b_ia, b_ic = (pm.Normal(n, 0, 0.5) for n in ["b_a", "b_c", "b_i", "b_ia", "b_ic"])
        sigma_id = pm.Exponential("sigma_id", 1)
        sigma_story = pm.HalfCauchy("sigma_story", 1)  # wrong: prior sigma_story
        a = pm.Deterministic("a", sigma_id * pm.Normal("z", dims="id"))  # wrong: also prior a
        g = pm.Normal("g", 0, sigma_story, dims="story")
        BI = b_i + b_ia * A + b_ic * C
        phi = a[person] + g[story] + b_a * A + b_c * C + BI * In
        pm.OrderedLogistic("R", phi, cutpoints, observed=data["response"] - 1, compute_p=False)
    return model


# H3 story_model
def columns_unpacked_in_the_wrong_order(data):
    A, In, C = dilemmas(data)  # wrong: term b_c; term b_i; term b_ia
    person, people = pd.factorize(data["id"])
    story, stories = pd.factorize(data["story"])
    with pm.Model() as model:
        cutpoints = pm.Normal("cutpoints", 0, 1.5, shape=6, transform=ordered, initval=START)
        b_a, b_c, b_i, b_ia, b_ic = (pm.Normal(n, 0, 0.5) for n in ["b_a", "b_c", "b_i", "b_ia", "b_ic"])
        a_bar = pm.Normal("a_bar", 0, 1)
        sigma_id = pm.Exponential("sigma_id", 1)
        sigma_story = pm.Exponential("sigma_story", 1)
        a = pm.Normal("a", a_bar, sigma_id, shape=len(people))
        g = pm.Normal("g", 0, sigma_story, shape=len(stories))
        phi = a[person] + g[story] + b_a * A + b_c * C + (b_i + b_ia * A + b_ic * C) * In  # wrong: term b_c; term b_i; term b_ia
        pm.OrderedLogistic("R", phi, cutpoints, observed=data["response"] - 1, compute_p=False)
    return model


# L2 poisson_model
def second_edition_tools(d):
    P = np.log(d.population)
    P = ((P - P.mean()) / P.std()).values  # wrong: term b
    with pm.Model() as m11_10:
        a = pm.Normal("a", 3.0, 0.5)  # wrong: prior a
        b = pm.Normal("b", 0.0, 0.2)  # wrong: prior b
        lam = pm.math.exp(a + b * P)  # wrong: term b
        T = pm.Poisson("T", lam, observed=d.total_tools)
    return m11_10


# L2 poisson_model
def logarithm_to_base_ten(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 10)
        b = pm.Normal("b", 0, 1)
        rate = pm.math.exp(a + b * np.log10(data["population"].to_numpy()))  # wrong: term b
        pm.Poisson("total_tools", rate, observed=data["total_tools"])
    return model


# L2 gamma_poisson_model
def scale_inverted(data):
    logpop = np.log(data["population"].values)
    with pm.Model() as model:
        a = pm.Normal("a", 0, 100)  # wrong: prior a
        b = pm.Normal("b", 0, 1)
        scale = pm.Exponential("scale", 2)
        rate = pm.math.exp(a + b * logpop)
        pm.NegativeBinomial("total_tools", mu=rate, alpha=1 / scale, observed=data["total_tools"])  # wrong: argument total_tools
    return model


# L2 gamma_poisson_model
def rate_read_as_a_mean(data):
    with pm.Model() as model:
        a = pm.Normal("a", 0, 10)
        b = pm.Normal("b", 0, 1)
        phi = pm.Exponential("phi", scale=2)  # wrong: prior scale
        mu = pm.math.exp(a) * data["population"].values ** b
        pm.NegativeBinomial("T", mu=mu, alpha=phi, observed=data["total_tools"].values)
    return model


# L2 mixed_model
def first_edition_societies(dk):
    logpop = np.log(dk.population).values
    society = np.arange(dk.shape[0])
    with pm.Model() as m_12_6:
        sigma_society = pm.HalfCauchy("sigma_society", 1)  # wrong: prior sigma_society
        a_society = pm.Normal("a_society", 0, sigma_society, shape=dk.shape[0])
        a = pm.Normal("a", 0, 10)
        bp = pm.Normal("bp", 0, 1)
        intercept = pm.Deterministic("intercept", a + a_society)
        lambda_ = pm.math.exp(intercept[society] + bp * logpop)
        total_tools = pm.Poisson("total_tools", lambda_, observed=dk.total_tools)
    return m_12_6


# M6 nt_model
def letters_read_backwards(data):
    with pm.Model() as model:
        mu = pm.Normal("mu", 10, 1)  # wrong: prior mu
        pm.StudentT("y", nu=2, mu=mu, sigma=1, observed=data["y"])  # wrong: family y
    return model


# M6 tt_model
def one_degree_of_freedom(data):
    with pm.Model() as model:
        mu = pm.StudentT("mu", nu=2, mu=0, sigma=1)  # wrong: prior mu
        pm.StudentT("y", nu=1, mu=mu, sigma=1, observed=data["y"])  # wrong: argument y | family y
    return model


# M6 nn_model
def observation_typed_in(data):
    with pm.Model() as model:
        mu = pm.Normal("mu", 10, 1)
        pm.Normal("y", mu, 1, observed=10)  # wrong: outcome y
    return model


# W4 centred_model
def neals_original_funnel(data):
    with pm.Model() as funnel:
        v = pm.Normal("v", 0, 3)
        x = pm.Normal("x", 0, pm.math.exp(v / 2))  # wrong: prior x
    return funnel


# W4 non_centred_model
def exp_forgotten(data):
    with pm.Model() as m13_7nc:
        v = pm.Normal("v", 0.0, 1.0)  # wrong: prior v
        z = pm.Normal("z", 0.0, 1.0)  # wrong: prior x
        x = pm.Deterministic("x", z * v)  # wrong: prior x
    return m13_7nc
