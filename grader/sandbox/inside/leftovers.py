"""Passes over the sampling, summaries, plots and debugging that students leave among their answers.

A call of one of those functions is not made, and gives a stand-in in place of its result. Whatever is
worked out from a stand-in is another, and a statement that needs its real value is passed over too. So
none of it takes any time, and it cannot fail. Only if the answer itself needs such a value is that an error.

To do this, each top-level statement is compiled with two additions, which keep its line numbers:

    f(x)        becomes   __leftovers__.callee(f)(x)
    y = ...     becomes   try: y = ...
                          except: re-raise unless __leftovers__.passes_over(...); y = a stand-in
"""

import ast
import pickle
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import partial
from types import FrameType
from typing import Any, NoReturn

from grader.submission.statements import DEFINITIONS, IMPORTS, bound_names, own_scope

GLOBAL_NAME = "__leftovers__"


class Skipping(IntEnum):
    """How much is passed over. Each level includes those before it."""

    NOTHING = 0
    DEBUGGERS = 1  # and changes of folder, since the student's folders are not here
    FITS = 2
    OUTPUT = 3  # predictive draws, summaries and plots


_DRAWING = (
    "matplotlib|seaborn|graphviz|plotly|bokeh|altair|plotnine|corner|daft|arviz_plots|IPython|ipywidgets"
    "|watermark|mpl_toolkits"
)
_OUTPUT_MODULES = re.compile(rf"({_DRAWING}|arviz\w*|nutpie|numpyro|blackjax|pymc\.sampling[._]jax)(\.|$)")
# Functions by their module and qualified name. The first match counts.
_CALLS = {
    Skipping.DEBUGGERS: re.compile(
        r"builtins\.breakpoint$|i?pdb\.|IPython\.core\.debugger\.|(posix|nt)\.chdir$"
    ),
    Skipping.FITS: re.compile(
        r"pymc\.(sampling\.(mcmc|jax)|step_methods|smc|variational\.inference|tuning)\.|nutpie\."
        r"|pymc_extras\.inference\.|grader\.toolkit\.fit$|bambi\.models\.Model\.fit$"
    ),
    Skipping.OUTPUT: re.compile(
        rf"({_DRAWING}|arviz\w*)\.|pymc\.(sampling|stats|plots|backends|model_graph)\.|pandas\.plotting\."
        r"|pymc\.model\.core\.\w+\.(debug|point_logps|to_graphviz|profile|check_start_vals)$"
        r"|grader\.toolkit\.(precis|waic|loo|compare)$|bambi\.interpret\."
        r"|bambi\.models\.Model\.(predict|prior_predictive|plot_priors|graph|compute_log_likelihood)$"
    ),
}
_NEW_DATA = re.compile(r"pymc\.model\.core\.(\w+\.)?set_data$")
# PyMC has offered ArviZ's functions under its own name, and which of them it has depends on the version.
_PYMC_OUTPUT = re.compile(r".*plot.*|summary|waic|loo|compare|hdi|hpd|rhat|ess|sample_\w+|sampling_jax")
_DRAWING_NAMES = {"az", "plt", "sns"}
_MAX_NESTING = 6  # Python allows 20 nested blocks, and each statement that is wrapped adds one or two


class LeftOut(BaseException):
    """The real value of a stand-in was needed. It is no Exception, so that no library swallows it."""


class NeedsLeftOut(Exception):
    """The answer itself depends on something that was passed over."""


class _StandIn:
    def _same(self, *arguments: Any, **keywords: Any) -> "_StandIn":
        return self

    def _needed(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise LeftOut

    def __getattr__(self, name: str) -> "_StandIn":
        return self._needed() if name.startswith("__") else self

    def __exit__(self, *_: object) -> None:
        pass

    def __format__(self, _: str) -> str:
        return "…"

    __array_ufunc__ = __array_function__ = __call__ = __getitem__ = __setitem__ = __enter__ = _same
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __pow__ = __matmul__ = __neg__ = _same
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rpow__ = __abs__ = __round__ = __invert__ = _same
    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = __and__ = __or__ = _same  # type: ignore[assignment]
    __bool__ = __iter__ = __len__ = __float__ = __int__ = __index__ = __array__ = __reduce_ex__ = _needed
    __hash__ = object.__hash__


STAND_IN = _StandIn()


class Leftovers:
    """Decides, as student code runs, what is passed over. `redirect` may swap any other function."""

    def __init__(self, redirect: Callable[[Any], Any] = lambda function: function) -> None:
        self.level = Skipping.NOTHING
        self._redirect = redirect
        self._passed_a_fit = False
        self._drawing_is_optional = True
        self._in_arguments = False  # of a call that will not be made
        self._declined: BaseException | None = None
        self._unset_keys: set[str] = set()

    @contextmanager
    def skipping(self, level: Skipping, for_figure: bool = False) -> Iterator[None]:
        """Unless a figure is what is asked for, a plot whose library is not installed is passed over too."""
        self._drawing_is_optional = not for_figure
        outer, self.level, self._passed_a_fit = self.level, level, False
        try:
            yield
        finally:
            self.level = outer

    def restart(self) -> None:
        self._unset_keys.clear()

    def refuse_import(self, module: str) -> None:
        """Even to import a library for plots takes a second, and no model needs one."""
        if self.level >= Skipping.OUTPUT and _OUTPUT_MODULES.match(module):
            raise LeftOut

    def callee(self, function: Any) -> Any:
        name = "" if function is STAND_IN else _full_name(function)
        level = next((level for level, pattern in _CALLS.items() if pattern.match(name)), None)
        # New data after a fit is for predictions, and the model that was fitted is the answer.
        for_predictions = self._passed_a_fit and _NEW_DATA.match(name)
        if not (function is STAND_IN or for_predictions or (level and level <= self.level)):
            return self._redirect(function)
        self._passed_a_fit |= level == Skipping.FITS
        if name == "bambi.models.Model.fit" and hasattr(function, "__self__"):
            function.__self__.build()  # which fitting would have done
        self._in_arguments = True
        return self._not_called

    def _not_called(self, *arguments: Any, **keywords: Any) -> _StandIn:
        self._in_arguments = False
        return STAND_IN

    def passes_over(self, reads: tuple[str, ...], calls: tuple[str, ...], kind: str) -> bool:
        """Tells whether the error being handled comes only from what was left out."""
        error, frame = sys.exception(), sys._getframe(1)
        in_arguments, self._in_arguments = self._in_arguments, False
        if (error is self._declined and not in_arguments) or not isinstance(error, Exception | LeftOut):
            return False
        from_leftover = in_arguments or self._is_about_leftover(error)
        from_leftover = from_leftover or any(_value(frame, name) is STAND_IN for name in reads)
        # In an analysis any assignment may feed the result, so it must not be dropped in silence.
        allowed = self.level >= Skipping.FITS or (self.level and kind == "output")
        if from_leftover and allowed and kind != "returns" and not any(map(_makes_variable, calls)):
            return True
        self._declined = error
        if from_leftover and self.level and not isinstance(error, ImportError):
            self._declined = NeedsLeftOut()
            raise self._declined from None
        return False

    def _is_about_leftover(self, error: BaseException) -> bool:
        match error:
            case LeftOut():
                return True
            case ModuleNotFoundError(name=str(name)):
                is_drawing = self._drawing_is_optional and re.match(rf"({_DRAWING})\b", name)
                return bool(is_drawing) or name == "ipdb"
            case AttributeError(name=str(name), obj=owner) if owner is sys.modules.get("pymc"):
                return self.level >= Skipping.OUTPUT and bool(_PYMC_OUTPUT.fullmatch(name))
            case NameError(name=name):
                return self.level >= Skipping.OUTPUT and name in _DRAWING_NAMES
            case AttributeError(name=str(name)) if name in self._unset_keys:
                return True
            case KeyError(args=[str(words)]) if self._unset_keys.intersection(
                [words, *re.findall(r"\w+", words)]
            ):
                return True  # pandas may wrap the key in a sentence
        # A library that is handed a stand-in may refuse it in words of its own.
        called = list(traceback.walk_tb(error.__traceback__))[1:]
        return any(value is STAND_IN for frame, _ in called for value in list(frame.f_locals.values()))

    def instead(self, name: str, reads_itself: bool) -> Any:
        """Returns what a name holds after its statement was passed over."""
        old = _value(sys._getframe(1), name)
        # After `d = d.assign(estimate=...)`, the other columns of the table are as good as before.
        return old if reads_itself and type(old).__name__ == "DataFrame" else STAND_IN

    def unset(self, key: str) -> None:
        self._unset_keys.add(key)


def _full_name(function: Any) -> str:
    while isinstance(function, partial):
        function = function.func
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{getattr(named, '__module__', '')}.{named.__qualname__}"


def _value(frame: FrameType, name: str) -> Any:
    return frame.f_locals.get(name, frame.f_globals.get(name))


def _makes_variable(name: str) -> bool:
    """A Deterministic does not count, since it changes no density."""
    pymc = sys.modules.get("pymc")
    return bool(pymc) and (name == "Potential" or hasattr(vars(pymc).get(name), "dist"))


def with_leftovers_skipped(statement: ast.stmt) -> list[ast.stmt]:
    """Returns a copy of the statement with the two additions that the module's docstring shows."""
    statement = pickle.loads(pickle.dumps(statement))  # many times quicker than deepcopy
    calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
    body = _wrapped([statement], 0)
    for call in calls:
        [asking] = _placed(f"{GLOBAL_NAME}.callee()", call)
        asking.value.args, call.func = [call.func], asking.value  # type: ignore[attr-defined]
    return body


def _wrapped(body: list[ast.stmt], depth: int) -> list[ast.stmt]:
    result: list[ast.stmt] = []
    for statement in body:
        handler = _handler(statement) if depth < _MAX_NESTING else None
        inner = 0 if isinstance(statement, DEFINITIONS) else depth + 1
        for holder in [statement, *getattr(statement, "handlers", []), *getattr(statement, "cases", [])]:
            for block in ("body", "orelse", "finalbody"):
                if hasattr(holder, block):
                    setattr(holder, block, _wrapped(getattr(holder, block), inner))
        if handler:
            handler.body = [statement]
        result.append(handler or statement)
    return result


def _handler(statement: ast.stmt) -> ast.Try | None:
    """Returns a `try` that deals with leftovers in this statement, for one that can meet any."""
    match statement:
        case ast.Expr(value=ast.Constant()):
            return None
        case ast.With(items=items):
            head: list[ast.AST] = list(items)
        case ast.If(test=test) | ast.While(test=test) | ast.For(iter=test):
            head = [test]
        case ast.Assign() | ast.AugAssign() | ast.AnnAssign() | ast.Expr() | ast.Return() | ast.Assert():
            head = [statement]
        case _ if isinstance(statement, IMPORTS):
            head = []
        case _:
            return None
    reads = {
        n.id
        for part in head
        for n in ast.walk(part)
        if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)
    }
    inside = list(own_scope(statement))
    called = {getattr(n.func, "attr", getattr(n.func, "id", "")) for n in inside if isinstance(n, ast.Call)}
    kind = "output" if isinstance(statement, (ast.Expr, *IMPORTS)) else "other"
    if any(isinstance(node, ast.Return) for node in inside[1:]):
        kind = "returns"
    lines = [f"if not {GLOBAL_NAME}.passes_over({tuple(reads)}, {tuple(called)}, {kind!r}): raise"]
    lines += [f"{name} = {GLOBAL_NAME}.instead({name!r}, {name in reads})" for name in bound_names(statement)]
    for node in inside:
        match node:
            case ast.Subscript(ctx=ast.Store(), slice=ast.Constant(value=str(key))):
                lines.append(f"{GLOBAL_NAME}.unset({key!r})")
            case ast.Attribute(ctx=ast.Store(), attr=key):
                lines.append(f"{GLOBAL_NAME}.unset({key!r})")
    if isinstance(statement, ast.Return):
        # Of `return model, float(estimate)` the model is still good.
        kept = [part.id for part in getattr(statement.value, "elts", []) if isinstance(part, ast.Name)]
        lines.append(f"return [{', '.join(kept)}] or {GLOBAL_NAME}.instead('', False)")
    return _placed("try: pass\nexcept:\n " + "\n ".join(lines), statement)[0]  # type: ignore[return-value]


def _placed(code: str, place: ast.AST) -> list[ast.stmt]:
    tree = ast.parse(code)
    for node in ast.walk(tree):
        ast.copy_location(node, place)
    return tree.body
