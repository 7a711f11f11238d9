"""A traced model's joint density over its own unconstrained inputs, split into prior and likelihood."""

from functools import cached_property

import numpy as np

from grader.model.function import Function
from grader.model.traced import ObservedVariable, TracedModel, joined


def typical_points(model: TracedModel, distances: np.ndarray) -> np.ndarray:
    """Inputs that lie at these distances from each variable's centre."""
    return Function(model.about_centres(), joined([prior.copies for prior in model.free_variables]))(
        distances
    )


def jitter(count: int, inputs: int, width: float) -> np.ndarray:
    # RandomState's stream is frozen, so every NumPy gives the same marks.
    return np.random.RandomState(inputs).uniform(-width, width, (count, inputs))


class Joint:
    """`twin` is the same model built on other outcomes. It shows which factors hold data."""

    def __init__(self, model: TracedModel, redrawn_model: TracedModel | None = None) -> None:
        self.model, self._redrawn_model = model, redrawn_model
        self.points = typical_points(model, jitter(6, model.tape.inputs, 0.4))
        self.data_variables = [f for f in model.observed_variables if f.distribution or self.responds(f)]
        constraints = [
            f.terms for f in model.observed_variables if not any(f is other for other in self.data_variables)
        ]
        self.prior_steps = joined([prior.terms for prior in model.free_variables] + constraints)
        self.likelihood_steps = joined([factor.terms for factor in self.data_variables])
        self.likelihood = Function(model.tape, self.likelihood_steps)

    @cached_property
    def unchecked_likelihood(self) -> Function:
        return Function(self.likelihood.tape.without_parameter_checks(), self.likelihood.outputs)

    @cached_property
    def prior_pattern(self) -> np.ndarray:
        return Function(self.model.tape, self.prior_steps).pattern()

    @cached_property
    def own_terms(self) -> np.ndarray:
        """For each prior term and input, whether the term is that input's own density."""
        own = np.zeros(self.prior_pattern.shape, bool)
        row = column = 0
        for prior in self.model.free_variables:
            terms, inputs = prior.terms.size, prior.copies.size
            own[row : row + terms, column : column + inputs] = np.eye(terms) if terms == inputs else True
            row, column = row + terms, column + inputs
        return own

    @cached_property
    def informed(self) -> np.ndarray:
        """For each input, whether the data can say anything about it."""
        reached = self.likelihood.used_inputs()
        while True:
            terms = (self.own_terms & reached).any(axis=1) | ~self.own_terms.any(axis=1)
            wider = reached | self.prior_pattern[terms & self.prior_pattern[:, reached].any(axis=1)].any(
                axis=0
            )
            if (wider == reached).all():
                return reached
            reached = wider

    def responds(self, *observed_variables: ObservedVariable) -> bool:
        """Whether other outcomes change the shape of these factors by more than a token amount."""
        if self._redrawn_model is None or not observed_variables:
            return False
        counterparts = {factor.name: factor for factor in self._redrawn_model.observed_variables}
        if self._redrawn_model.tape.inputs != self.model.tape.inputs or any(
            f.name not in counterparts for f in observed_variables
        ):
            return True
        own = Function(self.model.tape, joined([f.terms for f in observed_variables]))(self.points).sum(
            axis=1
        )
        other = Function(
            self._redrawn_model.tape, joined([counterparts[f.name].terms for f in observed_variables])
        )(self.points).sum(axis=1)
        with np.errstate(invalid="ignore"):
            return not np.ptp(own - other) <= 1e-3 * np.ptp(own)
