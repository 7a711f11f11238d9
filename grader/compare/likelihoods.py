"""Says how a likelihood differs from the statement's: its family, rows, link, index or a term."""

import numpy as np

from grader.compare.differences import Difference, listing
from grader.compare.matching import Match, Matcher
from grader.compare.probe_values import observations, rearrange_elements, responses
from grader.course.key import Observations
from grader.model.probes import differ

_GENERAL = Difference(
    "likelihood",
    "The likelihood differs from the statement.",
    "Compare your linear model with it, term by term.",
)


def likelihood_fault(matcher: Matcher, match: Match) -> Difference:
    assert match.density
    found, wanted = observations(matcher.candidate.joint), matcher.reference.observations
    return (
        (_in_observations(found, wanted) if found and wanted else None)
        or (extra_parameters(matcher, match, "likelihood") if match.density.auxiliary.size else None)
        or _swapped(matcher, match)
        or _in_linear_model(matcher, match)
    )


def extra_parameters(matcher: Matcher, match: Match, term: str) -> Difference:
    assert match.density
    model = matcher.candidate.model
    names = [model.free_variables[owner].name for owner in np.unique(model.owners[match.density.auxiliary])]
    wanted = listing([parameter.name for parameter in matcher.probes.parameters])
    message = (
        f"The model has free parameters that the statement does not: {listing(names)}. It asks for {wanted}."
    )
    return Difference(term, message, label="The model has extra parameters", variable=names[0])


def _in_observations(found: Observations, wanted: Observations) -> Difference | None:
    if found.families != wanted.families and "CustomDist" not in found.families:
        words = {"Binomial": "Bernoulli or Binomial"}
        families = (listing([words.get(name, name) for name in each.families]) for each in (found, wanted))
        return Difference(
            "likelihood", "The likelihood's family is {}, where the statement has {}.".format(*families)
        )
    if found.families != wanted.families:
        return None
    if found.count != wanted.count:
        hint = (
            "Rows have been dropped. Keep them all."
            if found.count < wanted.count
            else "Some are counted twice."
        )
        message = (
            f"The likelihood covers {found.count:,.0f} observations or trials, "
            f"and the data has {wanted.count:,.0f}."
        )
        return Difference("likelihood", message, hint, label="The likelihood has the wrong number of rows")
    if np.isclose(found.total, wanted.total):
        return None
    if found.least == wanted.least + 1 and np.isclose(found.total, wanted.total + wanted.count):
        hint = "The responses start from 1, and PyMC counts categories from 0."
        return Difference("likelihood", "The observed values are each too large by one.", hint)
    return Difference(
        "likelihood",
        "The observed values are not the statement's outcome.",
        "Check which column is observed.",
    )


def _swapped(matcher: Matcher, match: Match) -> Difference | None:
    """Tries the rearrangements that the statement does not allow."""
    assert match.density
    slopes = matcher.guesser.slopes
    alignment = matcher.rearranged(match.density, match.alignment, slopes, any_vector=True)
    comparison = matcher.match(alignment, tails=False).comparison if alignment != match.alignment else None
    if comparison is None or comparison.likelihood_differs:
        return None
    moved = [
        b
        for b in matcher.probes.parameters
        if not b.clusters and alignment[b.name] != match.alignment[b.name]
    ]
    if names := [parameter.name for parameter in moved if parameter in slopes]:
        return Difference(
            f"term:{names[0]}", f"{listing(names)} are swapped: each multiplies another's predictor."
        )
    if not moved:
        return None
    message = f"The index of {moved[0].name} puts its elements in another order than the statement's."
    return Difference(
        f"index:{moved[0].name}", message, "Check the index's formula, and that it is not off by one."
    )


def _in_linear_model(matcher: Matcher, match: Match) -> Difference:
    assert match.density
    probes, wanted = matcher.probes, matcher.probe_values.tied
    found = responses(match.density, probes.tied)
    wrong = np.asarray(differ(found, wanted).any(axis=1))
    if not wrong.any():
        _, parameter = rearrange_elements(matcher.candidate, match.alignment, probes, matcher.probe_values)
        if parameter is None:
            return _GENERAL
        message = (
            f"The index of {parameter.name} differs: its elements go with other rows than in the statement."
        )
        return Difference(
            f"index:{parameter.name}", message, "Check the column, and that the index is not off by one."
        )

    moves, should = (differ(values, np.zeros(1)).any(axis=1) for values in (found, wanted))
    names = np.array([parameter.name for parameter in probes.parameters])
    if np.isfinite(found).all() and (extra := names[moves & ~should].tolist()):
        owner = next(
            (parameter.name for parameter in probes.parameters if parameter.centre == extra[0]), None
        )
        message = f"{extra[0]} enters the linear model itself, where the statement has it in a prior only."
        hint = f"The mean is counted twice: {owner} includes {extra[0]} already." if owner else ""
        return Difference(f"term:{extra[0]}", message, hint)
    if absent := names[should & ~moves].tolist():
        return Difference(
            f"term:{absent[0]}", f"The likelihood does not depend on {listing(absent)}.", "Add the term."
        )
    linear = should & np.array([parameter.support != "positive" for parameter in probes.parameters])
    if wrong[linear].all():
        message = "The link differs: the linear model does not become the likelihood's parameter as stated."
        return Difference("link", message, "Check the inverse link, that it is applied once, and the signs.")
    suspects = names[wrong].tolist()
    message = f"The term of {listing(suspects)} in the linear model differs from the statement."
    return Difference(
        f"term:{suspects[0]}", message, "Check which column it multiplies, and that column's scale and sign."
    )
