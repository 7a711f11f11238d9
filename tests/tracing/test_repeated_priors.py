"""A trace that starts from the last one's priors must give what a trace from nothing gives."""

import itertools

import numpy as np
import pymc as pm
import pytest

from grader.tracing.models import trace
from grader.tracing.repeated_priors import LastPriors

GROUP = np.array([0, 1, 2, 0, 1, 2])
CHANGES = [
    {},
    {"y": [1, 1, 0, 1, 1, 1]},
    {"mean": 0.5},
    {"rate": 2.0},
    {"family": pm.Cauchy},
    {"name": "alpha"},
    {"groups": 4},
    {"transform": None},
    {"order": np.array([2, 1, 0])},
    {"order": slice(None, None, -1)},
    {"follows_outcome": True},
    {"follows_outcome": True, "y": [1, 1, 0, 1, 1, 1]},
]


def model(y=(0, 1, 0, 0, 1, 1), mean=0.0, rate=1.0, family=pm.Normal, name="a", groups=3, **rest):
    with pm.Model() as built:
        if rest.get("follows_outcome"):
            mean = pm.Bernoulli("first", 0.5, observed=np.array(y)).mean()
        options = {"default_transform": None} if "transform" in rest else {}
        sigma = pm.Exponential("sigma", pm.Data("rate", rate), **options)
        centres = pm.Normal("centres", mean, 1, shape=3)[rest.get("order", slice(None))]
        effects = family(name, centres[0], sigma, shape=groups)
        pm.Bernoulli("y", logit_p=effects[GROUP], observed=np.array(y))
    return built


@pytest.fixture(scope="module")
def from_nothing():
    return [trace(model(**change)).model_dump_json() for change in CHANGES]


def test_after_any_model_a_trace_is_what_it_would_be_alone(from_nothing):
    last = LastPriors()
    for pair in itertools.combinations_with_replacement(range(len(CHANGES)), 2):
        for at in pair:
            assert trace(model(**CHANGES[at]), last).model_dump_json() == from_nothing[at], pair


def test_other_outcomes_alone_reuse_the_priors():
    last = LastPriors()
    first, second = (trace(model(**change), last) for change in CHANGES[:2])
    assert second.free_variables[0] is first.free_variables[0]
