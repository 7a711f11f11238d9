"""Makes a sheet from a solution and a seed: probes and redrawn outcomes."""

from collections.abc import Callable

import numpy as np

from grader.authoring.parameters import BadParameters, own_alignment
from grader.authoring.solutions import Solution
from grader.compare.alignment import Candidate
from grader.compare.probe_values import observations, probe_values
from grader.course.datasets import Columns
from grader.course.key import KnownMistake, ModelKey, Reference
from grader.course.rubric import Model
from grader.model.density import CannotIntegrate
from grader.model.function import Function
from grader.model.inverse import TooFewInputs
from grader.model.joint import typical_points
from grader.model.probes import Parameter, Probes
from grader.sampling.fits import FitSummary

# Past a linear model of about 15, two right inverse logits differ by their rounding.
_LARGEST_EFFECT = 5

# Given a builder's name and its model: its parameters, its fit's id, and that fit.
Describer = Callable[[Model, str, Candidate], tuple[list[Parameter], str, FitSummary]]


def model_key(
    solution: Solution, model: Model, redrawn: Columns, describe: Describer, random: np.random.RandomState
) -> ModelKey:
    references = []
    for builder, label in [
        (model.name, ""),
        *((variant.builder, variant.label) for variant in model.variants),
    ]:
        candidates = solution.candidates(builder, redrawn)
        parameters, fit_id, fit = describe(model, builder, candidates[0])
        densities = [
            each.density(parameters, own_alignment(each, [parameter.name for parameter in parameters]))
            for each in candidates
        ]
        typical = typical_points(
            candidates[0].model, random.uniform(-0.9, 0.9, (4, candidates[0].model.tape.inputs))
        )
        base_points = Function(densities[0].tape, densities[0].named)(typical)
        # The first anchor is the base of every move. In the posterior, its density has least rounding.
        first, last = _near_posterior(parameters, fit, random)
        base_points = np.vstack([first, base_points, last]).astype(np.float32)
        probes = Probes(parameters, base_points)
        values = [probe_values(density, probes) for density in densities]
        if not all(np.isfinite(each.prior + each.likelihood).all() for each in values):
            raise solution.slip(
                f"the density of {builder} is zero or undefined at typical values of its parameters."
            )
        far = densities[0].prior_only(probes.far[0])
        references.append(
            Reference(
                builder=builder, label=label, parameters=parameters,
                base_points=base_points, probe_values=values, fit=fit_id,
                far_prior=far.prior, far_lowest=far.lowest, observations=observations(candidates[0].joint),
            )
        )  # fmt: skip
    mistakes = [_mistake(solution, m.builder, m.hint, references[0], redrawn) for m in model.mistakes]
    return ModelKey(references=references, mistakes=mistakes)


def _near_posterior(
    parameters: list[Parameter], fit: FitSummary, random: np.random.RandomState
) -> np.ndarray:
    rows = random.choice(len(fit.parameters[parameters[0].name].draws), 2, replace=False)
    parts = []
    for parameter in parameters:
        posterior = fit.parameters[parameter.name]
        draws = posterior.draws[rows].astype(float) * random.uniform(0.9, 1, (2, 1))
        if parameter.support == "real":
            reach = max(_LARGEST_EFFECT, 2 * np.median(np.abs(posterior.statistics["median"])))
            draws = draws.clip(-reach, reach) + random.normal(0, 0.1, draws.shape) * np.minimum(
                posterior.spread, 1
            )
        elif parameter.support == "positive":
            draws = np.maximum(draws, 0.1 * posterior.statistics["median"])
        elif parameter.support == "ordered":
            draws += 0.01 * np.arange(parameter.size)  # stored draws are rounded, and may tie
        parts.append(draws)
    return np.hstack(parts)


def _mistake(
    solution: Solution, builder: str, hint: str, reference: Reference, redrawn: Columns
) -> KnownMistake:
    candidate = solution.candidates(builder, redrawn)[0]
    try:
        alignment = own_alignment(candidate, [parameter.name for parameter in reference.parameters])
        if any(
            len(alignment[parameter.name].elements) != parameter.size for parameter in reference.parameters
        ):
            raise BadParameters
        values = candidate.density(reference.parameters, alignment)(
            Probes(reference.parameters, reference.base_points).near[0]
        )
    except (BadParameters, TooFewInputs, CannotIntegrate):
        raise solution.slip(
            f"the mistake {builder} must have the same parameters as {reference.builder}."
        ) from None
    return KnownMistake(hint=hint, prior=values.prior, likelihood=values.likelihood)
