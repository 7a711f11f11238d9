"""What to sample of a student's model, so that its fit lines up with the reference's."""

import numpy as np

from grader.compare.verdicts import Finding
from grader.course.columns import outcomes_and_trials
from grader.course.datasets import Dataset
from grader.course.key import GradingTask
from grader.course.rubric import Model
from grader.judging.rows import log_choose, plan_rows
from grader.model.traced import joined
from grader.sampling.fits import Unit
from grader.sampling.jobs import Rows
from grader.sampling.target import Target


def student_target(finding: Finding, spec: Model, task: GradingTask) -> Target:
    candidate, rubric, joint = finding.candidate, task.exercise.rubric, finding.candidate.joint
    tape, named = candidate.named_steps(finding.reference.parameters, finding.alignment)
    # In a coding of the student's own, only the required parameters mean what the reference's do.
    kept = spec.required if spec.required is not None and finding.verdict != "same" else named
    parameters = [
        each
        for each in finding.reference.parameters
        if each.name in kept and each.name in named and named[each.name].size == each.size
    ]
    steps = {each.name: named[each.name] for each in parameters}
    # WAIC has no R-hat of its own, so the scalars are watched in its place.
    graded = rubric.graded_statistics(spec.name) or {
        parameter.name: ["mean"] for parameter in parameters if parameter.size == 1
    }
    target = Target(joint, tape, joined([joint.prior_steps, joint.likelihood_steps]), steps, graded)
    needs = rubric.row_needs(spec.name)
    for unit in sorted({unit for unit, _ in needs}):
        assert task.data
        target.tape, rows = plan_rows(joint, target.tape, task.data, unit)
        if rows:
            rows.constants += _missing_constant(finding, target, rows, task.data, unit) / rows.constants.size
            target.add_rows(unit, rows, needs)
    return target


def _missing_constant(finding: Finding, target: Target, rows: Rows, data: Dataset, unit: Unit) -> float:
    """Gives the constant that a likelihood written by hand leaves out, since WAIC includes it."""
    if rows.normalised or all(
        factor.distribution and factor.distribution.family != "CustomDist"
        for factor in target.joint.data_variables
    ):
        return 0
    outcomes, trials = outcomes_and_trials(data)
    coefficients = log_choose(trials, outcomes).sum() if data.spec.trials else 0.0
    comparison = finding.comparison
    if comparison and not comparison.likelihood_differs and np.isfinite(comparison.near.likelihood[0]):
        expected = finding.reference.probe_values[0].likelihood[0] - coefficients * (unit == "trial")
        return float(expected - comparison.near.likelihood[0] - rows.constants.sum())
    return 0
