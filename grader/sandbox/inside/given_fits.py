"""The `fit` that an analysis is given. Code written for either ArviZ must work under both."""

import sys
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from grader.sandbox.messages import Draws


class PosteriorGroup(xr.Dataset):
    """Serves as `fit.posterior`, which is a Dataset in ArviZ 0.x and a node of a DataTree in 1.x."""

    __slots__ = ()
    dataset = ds = property(lambda self: self)

    def to_dataset(self) -> xr.Dataset:
        return self


class _Tree(xr.DataTree):
    @cached_property
    def posterior(self) -> PosteriorGroup:
        return PosteriorGroup(self["posterior"].to_dataset().data_vars)


class FitArgument:
    """Gives each call the draws as they first were, whatever an earlier call did to them."""

    def __init__(self, draws: Draws) -> None:
        self._draws = draws
        self._build()

    def _build(self) -> None:
        variables, coords = {}, dict[str, Any]()
        for name, values in self._draws.values.items():
            unnamed = {f"{name}_dim_{axis}": range(size) for axis, size in enumerate(values.shape[2:])}
            own: dict[str, Any] = self._draws.coords[name] or unnamed  # type: ignore[assignment]
            variables[name] = (("chain", "draw", *own), values.copy())
            coords |= {"chain": range(values.shape[0]), "draw": range(values.shape[1]), **own}
        groups = {"posterior": PosteriorGroup(variables, coords)}
        for name, values in self._draws.log_likelihood.items():
            labels = dict(zip(("chain", "draw", "row"), map(range, values.shape), strict=True))
            groups["log_likelihood"] = PosteriorGroup({name: (tuple(labels), values.copy())}, labels)
        if old_arviz := sys.modules.get("arviz.data.inference_data"):  # PyMC 5 has imported it
            self._fit = old_arviz.InferenceData(**groups)
        else:
            self._fit = _Tree(children={name: _Tree(group) for name, group in groups.items()})
            vars(self._fit)["posterior"] = groups["posterior"]  # the property would only build it again
        self._variables = dict(self._fit.posterior.variables)

    def fresh(self) -> Any:
        now = self._fit.posterior.variables
        intact = now.keys() == self._variables.keys() and all(now[k] is v for k, v in self._variables.items())
        if (
            self._draws.log_likelihood
            or not intact
            or not all(np.array_equal(now[name], kept) for name, kept in self._draws.values.items())
        ):
            self._build()
        return self._fit
