# ruff: noqa: E501
"""A beginner's error is told with its line, its variable and what to change. The answers are synthetic."""

import pytest
from marks import model

from grader.sandbox.conversation import Conversation
from grader.sandbox.messages import DrawFigure, Program, ReadVariable
from grader.submission.files import SourceFile

RIGHT = """\
import math, numpy as np, pandas as pd, pymc as pm, scipy.stats
from scipy.special import expit
def multilevel_model(data):
    group = data["group"].to_numpy() - 1
    x = data["x"].to_numpy()
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 1.5)
        sigma = pm.Exponential("sigma_group", 1)
        a = pm.Normal("a", a_bar, sigma, shape=20)
        b = pm.Normal("b", 0, 0.5)
        eta = a[group] + b * x
        p = pm.math.invlogit(eta)
        pm.Bernoulli("y", p=p, observed=data["y"])
    return model
"""
# What is replaced, by what, the line that is blamed, and words of the message or the hint.
ERRORS = {
    "index from 1": (".to_numpy() - 1", ".to_numpy()", 11, "`a` has 20 elements", "from 1 to 20", "subtract 1"),
    "index with gaps": (".to_numpy() - 1", ".to_numpy() * 3", 11, "`a`", "pd.factorize"),
    "too few groups": ("shape=20", "shape=10", 11, "`a` has 10", "20 different labels"),
    "index left out": ("a[group]", "a", 11, "`a` has 20 values", "574 values", "a[group]"),
    "index left out, with dims": (
        ("Model()", "shape=20", "a[group]"),
        ("Model(coords={'g': range(20)})", "dims='g'", "a"),
        11, "`a` has 20 values", "574 values", "a[group]",
    ),
    "groups against rows": ("a[group] + b * x", "a + b", 13, "20 values", "574 values"),
    "no shape": (", shape=20", "", 11, "`a` is a single number", "shape="),
    "decimal index": (".to_numpy() - 1", ".to_numpy() - 1.0", 11, "`group`", "astype(int)"),
    "text index": ('.to_numpy() - 1', ".astype(str).to_numpy()", 11, "holds text", "pd.factorize"),
    "column as a table": ('data["x"]', 'data[["x"]]', 11, "(574, 1)", "574 values", "single brackets"),
    "outcome as a table": ('data["y"]', 'data[["y"]]', 13, "(574, 1)", "574 values", "flat column"),
    "stray comma": ("0, 0.5)", "0, 0.5),", 10, "`b`", "comma"),
    "mean of another length": ("0, 1.5)", "0, 1.5, shape=3)", 9, "`a_bar` has 3 values", "20 values"),
    "rows dropped on one side": ('observed=data["y"]', 'observed=data["y"][:100]', 13, "574", "100 values"),
    "scipy": ("pm.math.invlogit", "expit", 12, "`eta`", "pm.math.invlogit"),
    "scipy.stats": ("pm.math.invlogit", "scipy.stats.norm.cdf", 12, "`eta`", "pm.math.invprobit"),
    "math": ("pm.math.invlogit(eta)", "1 / (1 + math.exp(-eta))", 12, "`-eta`", "pm.math.exp"),
    "pandas": ("b * x", "data.x * b", 11, "pandas", "data.x.to_numpy()"),
    "if on a variable": ("b * x", "(b if b > 0 else 0) * x", 11, "condition", "pm.math.switch"),
    "len of a variable": ("b * x", "b * x / len(a)", 11, "`a`", "len(data)"),
    "array indexed by a variable": ("a[group]", "group[b.astype(int)]", 11, "`group`", "pm.math.stack"),
    "filled in a loop": ("p = pm", "eta[0] = b; p = pm", 12, "`eta`", "cannot be changed"),
    "round brackets": ("a[group]", "a(group)", 11, "`a`", "square brackets"),
    "caret": ("b * x", "b * x ^ 2", 11, "`**`"),
    "column in quotes": ("b * x", "b * 'x'", 11, 'data["x"]'),
    "variable in quotes": ('"a", a_bar', '"a", "a_bar"', 9, "a_bar", "quotes"),
    "outcome in quotes": ('observed=data["y"]', 'observed="y"', 13, 'data["y"]'),
    "text as outcome": ('data["y"]', 'data["y"].map({0: "no", 1: "yes"})', 13, "holds text", "0 and 1"),
    "method not called": ('data["x"].to_numpy()', 'data["x"].to_numpy', 11, "`x`", "`()`"),
    "values of an array": ("b * x", "b * x.values", 11, "`x`", "`.values`"),
    "wrong column": ('data["x"]', 'data["X"]', 5, "no column `X`", "y, x, group", "`x`?"),
    "wrong column, as an attribute": ('data["group"]', "data.groups", 4, "y, x, group", "`group`?"),
    "bare column": ('data["y"]', "y.values", 13, "`y`", 'data["y"]'),
    "missing import": (", pymc as pm", "", 6, "import pymc as pm"),
    "missing function": ("pm.math.invlogit", "invlogit", 12, "pm.math.invlogit"),
    "misspelt name": ("a_bar, sigma,", "abar, sigma,", 9, "`abar`", "`a_bar`?"),
    "label is no name": ('b = pm.Normal("b"', 'pm.Normal("b"', 11, "`b`", "b = pm."),
    "used too early": ('"a_bar", 0, 1.5', '"a_bar", 0, sigma', 7, "`sigma`", "above"),
    "misspelt module": ("pymc as", "pymcc as", 1, "`pymcc`", "`pymc`?"),
    "lower case family": ('pm.Normal("b"', 'pm.normal("b"', 10, "`Normal`?"),
    "Stan's name": ("invlogit", "inv_logit", 12, "`invlogit`?"),
    "PyMC3's sd": ("0, 0.5", "mu=0, sd=0.5", 10, "sigma="),
    "SciPy's scale": ("0, 0.5", "loc=0, scale=0.5", 10, "`loc`", "mu, sigma"),
    "misspelt observed": ("observed=", "observe=", 13, "`observe`", "`observed`?"),
    "half-normal with a mean": ('Exponential("sigma_group", 1', 'HalfNormal("sigma_group", 0, 1', 8, "mean out"),
    "scale of 0": ("0, 0.5", "0.5, 0", 10, "`b`", "not a positive number"),
    "no name": ('Normal("b", 0', "Normal(0", 10, "not given a name"),
    "same name twice": ('Normal("b"', 'Normal("a"', 10, "two variables called `a`"),
    "outside the model": ("        pm.Bernoulli", "    pm.Bernoulli", 13, "`y`", "Indent"),
    "Model not called": ("Model()", "Model", 6, "pm.Model()"),
    "unknown dims": ("shape=20", "dims='group'", 9, "`a`", "coords="),
    "labels as a shape": ("shape=20", "shape=np.unique(group) * 1.0", 9, "`a`", "len("),
    "decimal shape": ("shape=20", "shape=40 / 2", 9, "`a`", "int("),
    "model as outcome": ('observed=data["y"]', "observed=eta", 13, "`y`", "depends on a parameter"),
    "tilde": ('b = pm.Normal("b", 0', "b ~ Normal(0", 10, 'pm.Normal("a"'),
    "arrow": ("eta = ", "eta <- ", 11, "`=`"),
    "curly quotes": ('"b"', "“b”", 10, "curly"),
    "stub's last line kept": ("    return model", "    raise NotImplementedError", 14, "Delete that line"),
    "only the fit": ("return model", "return pm.sample(model=model)", 3, "return model"),
    "another argument": ("(data)", "(data, groups)", 3, "data, groups", "1 argument"),
    "file not handed in": ('x = data["x"].to_numpy()', "x = np.loadtxt('mine.txt')", 5, "mine.txt", "Hand in"),
}  # fmt: skip


@pytest.mark.parametrize("name", ERRORS)
def test_an_error_teaches(hand_in, name):
    old, new, line, *words = ERRORS[name]
    source = RIGHT
    for before, after in zip(old, new, strict=True) if isinstance(old, tuple) else [(old, new)]:
        assert before in source
        source = source.replace(before, after, 1)
    answer = model(hand_in("E2", {"e2.py": source}))
    said = f"{answer.message} {answer.hint} {answer.differences}"
    assert (answer.location.line, [word for word in words if word not in said]) == (line, []), said


def test_the_answer_that_is_broken_here_is_right(hand_in):
    assert model(hand_in("E2", {"e2.py": RIGHT})).verdict == "same"


@pytest.mark.parametrize(
    "use", ["data.size == 'big'", "data.size.map({'big': 1})", "pd.factorize(data.size)"]
)
def test_size_as_an_attribute(hand_in, use):
    source = f"import pandas as pd\ndef size_model(data):\n    big = {use}"
    answer = model(hand_in("M1", {"m1.py": source}), "size_model")
    assert (answer.location.line, answer.hint) == (3, 'Write `data["size"]`.')


def test_an_answer_in_a_markdown_cell(hand_in):
    answer = model(
        hand_in("E2", {"e2.ipynb": ["import pymc as pm", f"md Here it is.\n```python\n{RIGHT}```"]})
    )
    assert (str(answer.location), "code cell" in answer.hint) == ("e2.ipynb, cell 2, line 5", True)


def read(class_sandbox, source):
    program = Program(main=SourceFile(path="w1.py", text=source), siblings=[], datasets=[])
    with Conversation(class_sandbox, program, 10) as conversation:
        return conversation.ask(ReadVariable(name="why")).failure


@pytest.mark.parametrize("source", ["why = c", "d = [1, 2]\nwhy = d"])
def test_a_letter_without_quotes(class_sandbox, source):
    assert read(class_sandbox, source).hint == f'Write `why = "{source[-1]}"`.'


FORGED = "raise ModuleNotFoundError('', name='{}')"


@pytest.mark.parametrize(
    ("source", "package"),
    [
        ("import pyro as m", "pyro-ppl"),
        ("%pip install -q rare-stats==1.2\nimport rare_stats as m", "rare-stats"),
        ("import pyroo as m", ""),
        ("import my_helpers as m", ""),
        ("%pip install pymc3\nimport pymc3 as m", ""),
        (f"def f(): {FORGED.format('yaml')}\nm = f()", ""),
    ],
)
def test_only_a_real_package_that_is_lacking_holds_the_mark_back(class_sandbox, source, package):
    failure = read(class_sandbox, f"{source}\nwhy = m.answer")
    assert (failure.kind, failure.package) == ("not_installed" if package else "error", package)


def test_a_figure_waits_for_a_drawing_library_that_is_lacking(class_sandbox):
    source = "import plotnine as p9\ndef figure():\n    return p9.ggplot().draw()"
    program = Program(main=SourceFile(path="w1.py", text=source), siblings=[], datasets=[])
    with Conversation(class_sandbox, program, 10) as conversation:
        assert conversation.ask(DrawFigure(name="figure", arguments=[])).failure.package == "plotnine"


def test_an_answer_in_a_markdown_cell_beside_its_stub(hand_in):
    cells = ["def multilevel_model(data):\n    raise NotImplementedError", f"md {RIGHT}"]
    assert "cell 2, line 3 is Markdown" in model(hand_in("E2", {"e2.ipynb": cells})).message


def test_a_variables_name_is_never_blamed_for_being_text(class_sandbox):
    made = "pm.Normal('a', shape=2, transform=pm.distributions.transforms.Ordered)"
    failure = read(class_sandbox, f"import pymc as pm\nwith pm.Model():\n    why = {made}")
    assert failure.kind == "error" and "is text" not in failure.message and "quotes" not in failure.hint
    assert "quotes" in read(class_sandbox, "import pymc as pm\nwhy = pm.math.invlogit('eta')").hint
