"""Checks on how a model is written: its density, and its form."""

from grader.checks.marks import CheckContext, Mark, failed_by_fault, without_model
from grader.compare.differences import listing
from grader.course.checks import Form, SameModel


def same_model(check: SameModel, context: CheckContext) -> Mark:
    answer = context.models[check.model]
    if answer.finding is None:
        return without_model(answer)
    if answer.verdict != "differs":
        return Mark(
            "passed" if answer.verdict == "same" else "pending", answer.message, location=answer.location
        )
    return failed_by_fault(answer)


def form(check: Form, context: CheckContext) -> Mark:
    answer = context.models[check.model]
    if answer.finding is None:
        return without_model(answer)
    attempt, matcher = answer.finding.attempt, answer.finding.matcher
    if attempt is None or attempt.density is None:
        return Mark(
            "failed",
            f"{listing(check.parameters)} could not be found in the model.",
            location=answer.location,
        )
    inverse, spans, terms = (
        attempt.density.inverse,
        matcher.probes.spans,
        matcher.candidate.joint.prior_pattern,
    )
    wrong = {}
    for block in matcher.probes.blocks:
        if block.name not in check.parameters:
            continue
        # The scale is what makes the funnel, wherever the mean is.
        scales = [i for name in block.parents if name != block.centre for i in inverse.drivers[spans[name]]]
        own = inverse.drivers[spans[block.name]]
        in_prior = terms[terms[:, own].any(axis=1)][:, scales].any()
        in_value = inverse.pattern[spans[block.name]][:, scales].any()
        found = "neither" if in_prior == in_value else "centred" if in_prior else "non-centred"
        if found != check.form:
            wrong[block.name] = found
    if not wrong:
        return Mark("passed", value=check.form, target=check.form)
    names, found = listing(list(wrong)), next(iter(wrong.values()))
    message = f"{names} must be {check.form} here, and {'is' if len(wrong) == 1 else 'are'} not."
    hint = (
        "Centred, the scale is in the variable's own prior. Non-centred, it multiplies a standard variable."
    )
    return Mark("failed", message, hint, message, value=found, target=check.form, location=answer.location)
