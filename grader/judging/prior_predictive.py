"""Simulates outcomes from a model's priors."""

from collections.abc import Iterator

import numpy as np

from grader.compare.data_view import DataView
from grader.compare.likelihood import Likelihood, labelled_likelihoods
from grader.compare.statement import Statement
from grader.compare.verdicts import Finding
from grader.model.families import FAMILIES
from grader.model.traced import joined
from grader.sampling.jobs import SamplerSettings
from grader.sampling.priors import sample_prior
from grader.sampling.target import Target

_RUNS = 10


def shares_within(finding: Finding, data: DataView, low: float, high: float) -> Iterator[tuple[float, float]]:
    """Yields ever better estimates of the share of outcomes in the range, each with its standard error.

    The priors are sampled from their densities, since a family's label comes from beside student code.
    """
    likelihood, joint = _stated_likelihood(finding, data), finding.candidate.joint
    family = FAMILIES.get(likelihood.family) if likelihood else None
    if likelihood is None or family is None or family.draw is None:
        return
    inputs = {"inputs": joined([each.copies for each in joint.model.free_variables])}
    target, shares = Target(joint, joint.model.tape, joint.prior_steps, inputs), []
    for seed in range(1, _RUNS + 1):
        settings = SamplerSettings(chains=2, tune=300, draws=1000, target_accept=0.8, seed=seed, seconds=60)
        if (fit := sample_prior(target, settings)) is None:
            return
        points = fit.parameters["inputs"].draws.astype(float)
        arguments = next(iter(likelihood.arguments.values())).kept_values(likelihood.tape, points)
        # A draw whose arguments overflow predicts nothing that is plausible.
        valid = np.all([np.isfinite(each) & (np.abs(each) < 1e12) for each in arguments], axis=(0, 2))
        outcomes = family.draw(np.random.RandomState(seed), *(each[valid] for each in arguments))
        shares += [*((low <= outcomes) & (outcomes <= high)).mean(axis=1), *np.zeros((~valid).sum())]
        yield float(np.mean(shares)), float(np.std(shares) / np.sqrt(len(shares)))


def _stated_likelihood(finding: Finding, data: DataView) -> Likelihood | None:
    """The model's likelihood of the statement's own outcome, row for row."""
    if finding.reference.stated is None:  # a variant has the solution's likelihood, but no record of it
        found = labelled_likelihoods(finding.candidate.joint) or []
        return found[0] if len(found) == 1 else None
    for codings in Statement(finding.matcher, finding.reference.stated, data).outcomes[:1]:
        return next((each.likelihood for each in codings if each.as_many and not each.differences), None)
    return None
