"""Today's spelling for what PyMC3, Theano, Aesara and older ArviZ wrote differently."""

import functools
import inspect
import re
import sys
from typing import Any

_ARGUMENTS = {
    "sd": "A standard deviation is `sigma=`; `sd=` was PyMC3's.",
    "std": "A standard deviation is `sigma=`.",
    "mean": "A mean is `mu=`.",
    "rate": "An Exponential's rate is `lam=`, a Poisson's is `mu=` and a Gamma's is `beta=`.",
    "testval": "`testval=` is now `initval=`.",
    "mutable": "Drop `mutable=`: all data and coords can now be changed.",
    "coords_mutable": "`coords_mutable=` is now `coords=`.",
    "hdi_prob": "In ArviZ 1, `hdi_prob=` is `prob=`.",
    "ic": "ArviZ 1 compares by PSIS-LOO only. Compute WAIC from `fit.log_likelihood`.",
    "samples": "`samples=` is now `draws=`.",
}
_ATTRIBUTES = {
    "Bound": "`pm.Bound` is gone: use `pm.Truncated`, or a distribution such as `pm.HalfNormal`.",
    "MutableData|ConstantData": "That is now `pm.Data`.",
    "Constant": "`pm.Constant` is now `pm.DiracDelta`.",
    "transforms|univariate_ordered|multivariate_ordered": "Write `pm.distributions.transforms.ordered`.",
    "waic": "ArviZ 1 has no `waic`. Compute it from `fit.log_likelihood`.",
    "hpd": "`hpd` is now `az.hdi`.",
    "traceplot": "`traceplot` is now `az.plot_trace`.",
    "plot_posterior": "In ArviZ 1, `plot_posterior` is `plot_dist`.",
    "from_pymc3": "A fit needs no conversion: use `fit.posterior`.",
    "sample_ppc|fast_sample_posterior_predictive": "That is now `pm.sample_posterior_predictive`.",
    "get_values|varnames": 'Draws are now in `fit.posterior["name"]`, by chain and draw.',
    "nnet|logistic": "The inverse logit is `pm.math.invlogit`.",
    "theanof|aesaraf": "That is now `pm.pytensorf`.",
    "GLM|glm": "PyMC has no formulas any more: write the priors and the linear model out.",
    "test_point|check_test_point": "Use `model.initial_point()` and `model.point_logps()`.",
    "test_value": "Test values are gone: use `.eval()` or `pm.draw`.",
}
# A pattern for the error's message, then a newline and the student's line; and the hint.
_SPELLINGS = [
    (r"No module named 'pymc3", "PyMC3 is now PyMC: write `import pymc as pm`."),
    (r"No module named '(theano|aesara)", "That is now PyTensor: write `import pytensor.tensor as pt`."),
    *((rf"unexpected keyword argument:? '{name}'", hint) for name, hint in _ARGUMENTS.items()),
    *((rf"(has no attribute|cannot import name) '({names})'", hint) for names, hint in _ATTRIBUTES.items()),
    (r"Variable' object has no attribute 'logp'", "`x.logp(value)` is now `pm.logp(x, value)`."),
    (r"Variable' object has no attribute 'random'", "`x.random()` is now `pm.draw(x)`."),
    (r"'DataTree' object has no attribute", "For that method, take `fit.posterior.to_dataset()` first."),
    (r"DensityDist API has changed", "Write `pm.CustomDist(name, *parameters, logp=function, observed=y)`."),
    (
        r"Ordered.*missing .* argument|'Ordered' object is not callable",
        "Write `transforms.ordered`, uncalled.",
    ),
    (
        r"^KeyError.*\n.*\b(trace|fit|idata)\w*\[",
        'Draws are now in `fit.posterior["name"]`, by chain and draw.',
    ),
]


def modern_spelling(message: str, line: str) -> str:
    text = f"{' '.join(message[:1000].split())}\n{line[:1000]}"
    return next((hint for pattern, hint in _SPELLINGS if re.search(pattern, text)), "")


def refuse_ignored_arguments() -> None:
    """PyMC 6 takes `pm.Normal("a", 0, sd=5)` for Normal(0, 1) without a word, where PyMC 5 raises.

    Raising under both gives the same marks, and tells the student the real cause.
    """
    variable = getattr(sys.modules.get("pytensor.tensor.random.op"), "RandomVariable", None)
    if variable is None or hasattr(variable.__call__, "refuses_ignored_arguments"):
        return
    original = variable.__call__
    known = set(inspect.signature(original).parameters) | {"return_list"}

    @functools.wraps(original)
    def call(self: Any, *arguments: Any, **keywords: Any) -> Any:
        for name in keywords.keys() - known:
            raise TypeError(f"this distribution got an unexpected keyword argument '{name}'")
        return original(self, *arguments, **keywords)

    vars(call)["refuses_ignored_arguments"] = True
    variable.__call__ = call
