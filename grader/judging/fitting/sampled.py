"""The fit of a model that was not shown to be the reference, and whether it may earn marks."""

from dataclasses import dataclass

import numpy as np

from grader.course.checks import Unit
from grader.course.fits import Fit
from grader.course.key import Exam
from grader.course.rubric import Model
from grader.judging.columns import outcomes_and_trials
from grader.judging.fitting.jobs import Rows, Settings
from grader.judging.fitting.needs import graded_statistics, waic_units
from grader.judging.fitting.priors import pinned_parameters, sample_prior
from grader.judging.fitting.rounds import Rounds
from grader.judging.fitting.rows import log_choose, plan_rows
from grader.judging.fitting.target import Target
from grader.judging.models.faults import IGNORES_DATA, listing
from grader.judging.models.readings import Reading
from grader.judging.models.verdicts import Finding
from grader.maths.function import Function
from grader.maths.traced import joined

NO_SAMPLING = Settings(chains=1, tune=0, draws=0, target_accept=0, seed=0, seconds=0)


@dataclass(frozen=True)
class NoFit:
    reason: str
    charged: bool  # False if the trouble may be the grader's, which leaves the marks pending
    suspect: bool = False  # it looks deliberate


class SampledFit:
    def __init__(self, finding: Finding, spec: Model, exam: Exam, seed: int) -> None:
        self._finding, self._spec, self._exam = finding, spec, exam
        self._rounds: Rounds | None = None
        self._exact: Fit | None = None
        target = self._target()
        self._refusal = self._refuse(target)
        if not len(target.starts()) or not target.tape.inputs:
            reason = f"{spec.name} cannot be sampled: its density is zero or undefined wherever the sampler starts."
            self._refusal = NoFit(reason, charged=finding.verdict == "differs")
        elif spec.sampler.method == "quadrature" and target.tape.inputs == 1:
            self._exact = target.integrate(NO_SAMPLING)
        elif IGNORES_DATA not in finding.faults:
            self._rounds = Rounds(
                target, exam.exercise.rubric.sampling_seconds, seed, bool(spec.sampler.allowance)
            )
            self._rounds.advance()

    @property
    def fit(self) -> Fit | None:
        return self._rounds.fit if self._rounds else self._exact

    @property
    def note(self) -> str:
        if self._refusal:
            return self._refusal.reason
        return self._rounds.note if self._rounds else "The posterior was found by quadrature."

    @property
    def objection(self) -> NoFit | None:
        if self._refusal or not self._rounds or self._rounds.trusted:
            return self._refusal
        return NoFit(
            f"The sampler gave no fit of {self._spec.name} that can be trusted. {self.note}", charged=False
        )

    @property
    def suspect(self) -> bool:
        return bool(self._refusal and self._refusal.suspect)

    @property
    def can_advance(self) -> bool:
        return bool(self._rounds and not self._rounds.finished and not self._refusal)

    def advance(self) -> None:
        assert self._rounds
        self._rounds.advance()

    def _reading(self) -> Reading:
        finding, guesser = self._finding, self._finding.matcher.guesser
        if finding.attempt and not self._spec.open:
            return finding.attempt.reading
        if finding.verdict == "same" and finding.attempt:
            reading = finding.attempt.reading
        else:
            reading = {name: options[0][1] for name, options in guesser.options.items() if options}
        if self._spec.required is None:
            return guesser.pinned
        return {name: source for name, source in reading.items() if name in self._spec.required}

    def _target(self) -> Target:
        candidate, rubric, reading = (
            self._finding.matcher.candidate,
            self._exam.exercise.rubric,
            self._reading(),
        )
        joint = candidate.joint
        blocks = [block for block in self._finding.reference.blocks if block.name in reading]
        tape, parameters = candidate.named_steps(blocks, reading)
        graded = graded_statistics(rubric, self._spec.name)
        # WAIC has no R-hat of its own, so the scalars are watched in its place.
        graded = graded or {block.name: ["mean"] for block in blocks if block.size == 1}
        target = Target(joint, tape, joined([joint.prior_steps, joint.likelihood_steps]), parameters, graded)
        for unit in sorted(waic_units(rubric, self._spec.name)):
            assert self._exam.data
            target.tape, rows = plan_rows(joint, target.tape, self._exam.data, unit)
            if rows:
                target.rows[unit] = self._with_constants(rows, unit, target)
        return target

    def _with_constants(self, rows: Rows, unit: Unit, target: Target) -> Rows:
        """A likelihood written by hand may leave out its constant, which WAIC includes."""
        finding, data = self._finding, self._exam.data
        by_hand = any(f.law is None or f.law.family == "CustomDist" for f in target.joint.data_factors)
        if not by_hand or data is None:
            return rows
        outcomes, trials = outcomes_and_trials(data)
        coefficients = log_choose(trials, outcomes).sum() if data.spec.trials else 0.0
        expected = finding.reference.surveys[0].likelihood[0] - coefficients * (unit == "trial")
        comparison = finding.attempt.comparison if finding.attempt else None
        if comparison and not comparison.likelihood_differs and np.isfinite(comparison.near.likelihood[0]):
            missing = expected - comparison.near.likelihood[0] - rows.constants.sum()
        elif unit == "row" and coefficients and not rows.constants.any():
            # A term with its coefficient is never far below 0 at its best; one without always is.
            points = np.concatenate([target.joint.points * width for width in (1, 4, 8)])
            best = np.nanmax(Function(target.tape, rows.steps)(points), axis=0).sum()
            with np.errstate(divide="ignore", invalid="ignore"):
                share = outcomes / trials
                ceiling = np.nansum(outcomes * np.log(share)) + np.nansum(
                    (trials - outcomes) * np.log1p(-share)
                )
            missing = coefficients if best <= ceiling + 1e-6 else 0.0
        else:
            return rows
        return rows.model_copy(update={"constants": rows.constants + missing / rows.constants.size})

    def _refuse(self, target: Target) -> NoFit | None:
        name, finding = self._spec.name, self._finding
        if finding.verdict == "same" or self._exam.data is None:
            return None
        if IGNORES_DATA in finding.faults:
            return NoFit(f"{name} ignores its data, so its fit earns nothing.", charged=True)
        for parameter, steps in target.parameters.items():
            inputs = Function(target.tape, steps).used_inputs()
            if parameter in target.graded and not (inputs & target.joint.informed).any():
                return NoFit(
                    f"The data has no bearing on {parameter} in {name}, so its fit earns nothing.",
                    charged=True,
                )
        if len(target.starts()) and not self._has_stated_priors() and (prior := sample_prior(target)):
            reference = self._exam.fits[finding.reference.fit]
            if pinned := pinned_parameters(prior, reference):
                reason = f"The prior of {listing(pinned)} in {name} is pinned on the answer, so its fit earns nothing."
                return NoFit(reason, charged=True, suspect=True)
        return None

    def _has_stated_priors(self) -> bool:
        comparison = self._finding.attempt.comparison if self._finding.attempt else None
        joint = self._finding.matcher.candidate.joint
        return bool(comparison and not comparison.priors and all(map(joint.responds, joint.data_factors)))
