"""What to sample of a student's model, so that its fit lines up with the reference's."""

import numpy as np

from grader.compare.alignment import Alignment
from grader.compare.verdicts import Finding
from grader.course.datasets import Dataset
from grader.course.key import GradingTask
from grader.course.rubric import Model
from grader.judging.columns import outcomes_and_trials
from grader.judging.rows import log_choose, plan_rows
from grader.model.traced import joined
from grader.sampling.fits import Unit
from grader.sampling.jobs import Rows
from grader.sampling.target import Target


def student_target(finding: Finding, spec: Model, task: GradingTask) -> Target:
    candidate, rubric, alignment = finding.matcher.candidate, task.exercise.rubric, _reading(finding, spec)
    joint = candidate.joint
    blocks = [block for block in finding.reference.blocks if block.name in alignment]
    tape, parameters = candidate.named_steps(blocks, alignment)
    # WAIC has no R-hat of its own, so the scalars are watched in its place.
    graded = rubric.graded_statistics(spec.name) or {
        block.name: ["mean"] for block in blocks if block.size == 1
    }
    target = Target(joint, tape, joined([joint.prior_steps, joint.likelihood_steps]), parameters, graded)
    needs = rubric.row_needs(spec.name)
    for unit in sorted({unit for unit, _ in needs}):
        assert task.data
        target.tape, rows = plan_rows(joint, target.tape, task.data, unit)
        if rows:
            rows.constants += _missing_constant(finding, target, rows, task.data, unit) / rows.constants.size
            target.add_rows(unit, rows, needs)
    return target


def _reading(finding: Finding, spec: Model) -> Alignment:
    guesser = finding.matcher.guesser
    if finding.attempt and (finding.verdict == "same" or not spec.open):
        return finding.attempt.alignment
    guessed = {name: options[0][1] for name in spec.required or () if (options := guesser.options[name])}
    return guessed | guesser.pinned


def _missing_constant(finding: Finding, target: Target, rows: Rows, data: Dataset, unit: Unit) -> float:
    """A likelihood written by hand may leave out its constant, which WAIC includes."""
    if rows.normalised or all(
        factor.law and factor.law.family != "CustomDist" for factor in target.joint.data_factors
    ):
        return 0
    outcomes, trials = outcomes_and_trials(data)
    coefficients = log_choose(trials, outcomes).sum() if data.spec.trials else 0.0
    comparison = finding.attempt.comparison if finding.attempt else None
    if comparison and not comparison.likelihood_differs and np.isfinite(comparison.near.likelihood[0]):
        expected = finding.reference.surveys[0].likelihood[0] - coefficients * (unit == "trial")
        return float(expected - comparison.near.likelihood[0] - rows.constants.sum())
    return 0
