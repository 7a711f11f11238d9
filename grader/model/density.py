"""A model's log prior and log likelihood as functions of the named parameters."""

from dataclasses import dataclass

import numpy as np

from grader.model.budget import MAX_WORK
from grader.model.function import Function
from grader.model.inverse import Inverse
from grader.model.joint import Joint, jitter, typical_points
from grader.model.quadrature import integrate_separable
from grader.model.tape import Op, Tape

_FOLDS = (Op.ABS, Op.MAXIMUM, Op.MINIMUM, Op.SELECT)
_CHUNK = 2_000_000  # numbers held at once


class CannotIntegrate(Exception):
    """The model has variables beyond the named ones, and they do not integrate out one by one."""


@dataclass
class Values:
    prior: np.ndarray  # -inf outside the support, NaN for an invalid parameter
    likelihood: np.ndarray
    lowest: np.ndarray  # the least single term of the prior, which says whether exp() could underflow
    outside: np.ndarray  # for each point and parameter: the model cannot take that value
    failed: np.ndarray


class Density:
    """`tape` is the model's, with the steps `named` that give the parameters."""

    def __init__(self, joint: Joint, tape: Tape, named: np.ndarray) -> None:
        self.joint, self.tape, self.named = joint, tape, named
        model = joint.model
        bounded = np.array([prior.transformed for prior in model.free_variables], bool)[model.owners]
        self.inverse = Inverse(tape, named, bounded)
        needed, kept = self._without_idle_variables()
        self._prior = Function(tape, joint.prior_steps[kept])
        needed[self.inverse.drivers] = False
        self.auxiliary = np.flatnonzero(needed)  # such as the weights of a scale mixture

    def _without_idle_variables(self) -> tuple[np.ndarray, np.ndarray]:
        """An input that only its own prior depends on integrates to one, so both are set aside."""
        joint = self.joint
        needed = self.inverse.pattern.any(axis=0) | joint.likelihood.used_inputs()
        if needed.all():
            return needed, np.ones(joint.prior_steps.size, bool)
        while True:
            kept = (joint.own_terms & needed).any(axis=1) | ~joint.own_terms.any(axis=1)
            wider = needed | joint.prior_pattern[kept].any(axis=0)
            if (wider == needed).all():
                return needed, kept
            needed = wider

    def __call__(self, points: np.ndarray, checked: bool = True) -> Values:
        """Without its guards the likelihood is quicker, but may be finite where PyMC's is not."""
        function = self.joint.likelihood if checked else self.joint.unchecked_likelihood
        values = self._at(points, self.joint.points[0], function)
        if self.auxiliary.size:
            if 400 * self.auxiliary.size * len(points) * self.tape.codes.size > MAX_WORK / 4:
                raise CannotIntegrate
            for row in np.flatnonzero(np.isfinite(values.prior)).tolist():
                self._integrate_auxiliary(points[row], values, row)
        return values

    def prior_only(self, points: np.ndarray) -> Values:
        """Any spare variables are held still, and then this shows where the prior is zero and no more."""
        return self._at(points, self.joint.points[0], None)

    def uneven_folds(self) -> np.ndarray:
        """For each parameter, whether several inputs give one value and disagree on its density.

        abs() of a symmetric variable folds evenly. A clip does not, and one solution cannot tell.
        """
        named = Function(self.tape, self.named)
        if not np.isin(named.tape.codes, _FOLDS).any() or self.auxiliary.size:
            return np.zeros(self.named.size, bool)
        starts = typical_points(
            self.joint.model, np.vstack([(wide := jitter(4, self.tape.inputs, 2)), -wide])
        )
        points = named(starts)
        own, usual = self._at(points, starts, None), self.prior_only(points)
        with np.errstate(invalid="ignore"):
            uneven = own.failed | (
                ~usual.failed & (np.abs(own.prior - usual.prior) > 1e-5 + 1e-6 * np.abs(own.prior))
            )
        if not uneven.any():
            return np.zeros(self.named.size, bool)
        return np.array(
            [np.isin(Function(self.tape, step[None]).tape.codes, _FOLDS).any() for step in self.named]
        )

    def slopes(self, points: np.ndarray) -> np.ndarray:
        """The likelihood's derivative by each parameter, at each point."""
        inputs = self.inverse.solve(points, self.joint.points[0]).inputs
        total, named = self.joint.unchecked_likelihood.total_with_gradient(), Function(self.tape, self.named)
        drivers = self.inverse.drivers
        # Inputs that move one parameter each can all be moved at once. Hyperparameters get NaN.
        alone = self.inverse.pattern[:, drivers].sum(axis=0) == 1
        direction = np.isin(np.arange(self.tape.inputs), drivers[alone]).astype(float)
        by_input = np.array([total(point)[1][drivers] for point in inputs])
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(alone, by_input / named.along(inputs, direction)[1], np.nan)

    def _at(self, points: np.ndarray, start: np.ndarray, likelihood: Function | None) -> Values:
        solution = self.inverse.solve(points, start)
        terms = self._prior(solution.inputs)
        with np.errstate(invalid="ignore"):
            prior = terms.sum(axis=1) - solution.log_jacobian
            prior[np.isneginf(terms).any(axis=1) | solution.outside.any(axis=1)] = -np.inf
            totals = np.zeros(len(points))
            size = max(1, _CHUNK // max(1, self.joint.likelihood_steps.size))
            for first in range(0, len(points), size) if likelihood else ():
                assert likelihood
                totals[first : first + size] = likelihood(solution.inputs[first : first + size]).sum(axis=1)
        prior[solution.failed] = totals[solution.failed] = np.nan
        return Values(prior, totals, terms.min(axis=1, initial=0), solution.outside, solution.failed)

    def _integrate_auxiliary(self, point: np.ndarray, values: Values, row: int) -> None:
        start = self.joint.points[0]

        def integral(with_data: bool) -> float:
            def log_density(auxiliary: np.ndarray) -> np.ndarray:
                starts = np.tile(start, (len(auxiliary), 1))
                starts[:, self.auxiliary] = auxiliary
                found = self._at(
                    np.tile(point, (len(auxiliary), 1)), starts, self.joint.likelihood if with_data else None
                )
                return found.prior + found.likelihood

            try:
                return integrate_separable(log_density, start[self.auxiliary])
            except ValueError as error:
                raise CannotIntegrate from error

        values.prior[row] = integral(with_data=False)
        if self._likelihood_moves_with_auxiliary(point, values.likelihood[row]):
            values.likelihood[row] = integral(with_data=True) - values.prior[row]
        values.failed[row] = np.isnan(values.prior[row] + values.likelihood[row])

    def _likelihood_moves_with_auxiliary(self, point: np.ndarray, at_start: float) -> bool:
        moved = self._at(point[None], self.joint.points[1], self.joint.likelihood).likelihood[0]
        return not np.isclose(moved, at_start, rtol=1e-9, atol=1e-7)
