"""Times the gradients of models with dense algebra, on the tape and as PyTensor compiles them."""

import time
from collections.abc import Callable

import numpy as np
import pymc as pm

from grader.model.totals import weighted_total
from grader.model.traced import joined
from grader.tracing.models import trace


def process(points: int) -> pm.Model:
    random = np.random.default_rng(0)
    x, y = random.uniform(0, 10, (points, 1)), random.normal(size=points)
    with pm.Model() as model:
        kernel = pm.HalfNormal("eta") ** 2 * pm.gp.cov.ExpQuad(1, ls=pm.HalfNormal("rho"))
        covariance = kernel(x) + pm.HalfNormal("sigma") ** 2 * np.eye(points)
        pm.MvNormal("y", np.zeros(points), covariance, observed=y)
    return model


def regression(rows: int) -> pm.Model:
    random = np.random.default_rng(0)
    x, y = random.normal(size=(rows, 20)), random.normal(size=rows)
    with pm.Model() as model:
        pm.Normal("y", pm.math.dot(x, pm.Normal("b", shape=20)), pm.HalfNormal("sigma"), observed=y)
    return model


def milliseconds(gradient: Callable[[np.ndarray], object], point: np.ndarray) -> float:
    gradient(point)
    calls, start = 0, time.process_time()
    while (spent := time.process_time() - start) < 0.3:
        gradient(point)
        calls += 1
    return 1000 * spent / calls


def main() -> None:
    for build, size, compiled in [
        (process, 150, True), (process, 500, False), (regression, 10_000, True), (regression, 100_000, False)
    ]:  # fmt: skip
        model = build(size)
        start, traced = time.process_time(), trace(model)
        tracing, point = time.process_time() - start, np.full(traced.tape.inputs, 0.1)
        terms = joined([each.terms for each in (*traced.free_variables, *traced.observed_variables)])
        function, weights = weighted_total(
            traced.tape.without_parameter_checks(), terms
        )  # as the sampler has it
        report = (
            f"{build.__name__} of {size:,}: {function.tape.codes.size:,} steps, traced in {tracing:.1f} s"
        )
        report += f", a gradient in {milliseconds(function.total_with_gradient(weights), point):.3g} ms"
        if compiled:
            start, theirs = time.process_time(), model.logp_dlogp_function(ravel_inputs=True, mode="NUMBA")
            theirs.set_extra_values({})
            theirs(point)
            report += f"; PyTensor compiles in {time.process_time() - start:.1f} s"
            report += f", and takes {milliseconds(theirs, point):.3g} ms"
        print(report, flush=True)


if __name__ == "__main__":
    main()
