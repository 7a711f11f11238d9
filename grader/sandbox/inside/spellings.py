"""Today's spelling for what PyMC3, Theano, Aesara and older ArviZ wrote differently."""

import ast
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
_MODULES = {
    "pymc3": "PyMC3 is now PyMC: write `import pymc as pm`.",
    "theano|aesara": "That is now PyTensor: write `import pytensor.tensor as pt`.",
}
_VARIABLE_METHODS = {
    "logp": "`x.logp(value)` is now `pm.logp(x, value)`.",
    "random": "`x.random()` is now `pm.draw(x)`.",
}


def modern_spelling(error: BaseException, node: ast.AST | None) -> str:
    """Gives a hint if `node`, the code that raised the error, is an old spelling. Otherwise it gives ""."""
    match error, node:
        case ModuleNotFoundError(name=str(name)), _:
            return _hint(_MODULES, name.partition(".")[0])
        case ImportError(name=str(module)), ast.ImportFrom(names=names):
            lacking = (each.name for each in names if not hasattr(sys.modules.get(module), each.name))
            return _hint(_ATTRIBUTES, next(lacking, ""))
        case AttributeError(name=str(name), obj=owner), _:
            return _for_attribute(owner, name)
        case KeyError(), ast.Subscript(value=ast.Name(id=name) | ast.Attribute(attr=name)):
            return _hint(_ATTRIBUTES, "get_values") if re.match("trace|fit|idata", name) else ""
        case TypeError(), _:
            return _for_call(error, node)
    return ""


def _for_attribute(owner: object, name: str) -> str:
    kinds = {kind.__name__ for kind in type(owner).__mro__}
    if hint := _hint(_ATTRIBUTES | _VARIABLE_METHODS if "TensorVariable" in kinds else _ATTRIBUTES, name):
        return hint
    return "For that method, take `fit.posterior.to_dataset()` first." if "DataTree" in kinds else ""


def _for_call(error: BaseException, node: ast.AST | None) -> str:
    match node:
        case ast.Call(func=ast.Attribute(attr="DensityDist" | "CustomDist"), keywords=keywords) if not (
            {"logp", "dist", None} & {each.arg for each in keywords}
        ):
            return "Write `pm.CustomDist(name, *parameters, logp=function, observed=y)`."
        case ast.Call(func=ast.Attribute(attr="ordered") | ast.Name(id="ordered")):
            return "Write `transforms.ordered`, uncalled."
    # Python names a refused keyword nowhere but in its message, where it stands in quotes.
    given = {each.arg for each in getattr(node, "keywords", [])}
    return next(
        (hint for name, hint in _ARGUMENTS.items() if given & {name, None} and repr(name) in str(error)), ""
    )


def _hint(hints: dict[str, str], name: str) -> str:
    return next((hint for names, hint in hints.items() if name in names.split("|")), "")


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
