import pymc as pm

from grader.tracing.lines import line_of, recording_lines

SOURCE = """\
def link(x):
    return pm.math.invlogit(x)
with pm.Model() as model:
    sigma = pm.Exponential("sigma", 1)
    a = pm.Normal("a", 0, sigma, shape=2)
    picked = a[[0, 1, 1]]
    p = link(picked)
    kept = pm.Deterministic("kept", p)
    y = pm.Bernoulli("y", p, observed=[0, 1, 1])
    cut = pm.Truncated("cut", pm.Normal.dist(), lower=0)
"""


def test_each_variable_knows_the_innermost_line_of_the_students_that_made_it():
    made = {"pm": pm}
    with recording_lines(["work/w1.py"]):
        exec(compile(SOURCE, "work/w1.py", "exec"), made)
    lines = {"sigma": 4, "a": 5, "picked": 6, "p": 2, "kept": 8, "y": 9, "cut": 10}
    assert {name: line_of(made[name]) for name in lines} == {n: ("work/w1.py", at) for n, at in lines.items()}
    exec(compile("later = a + 1", "work/w1.py", "exec"), made)
    assert line_of(made["later"]) is None


def test_a_copy_of_a_model_keeps_the_lines_of_the_original():
    source = """\
with pm.Model() as model:
    a = pm.Normal("a")
    y = pm.Normal("y", a)
observed = pm.observe(model, {"y": 1.0})
"""
    made = {"pm": pm}
    with recording_lines(["w1.py"]):
        exec(compile(source, "w1.py", "exec"), made)
    assert [line_of(made["observed"][name]) for name in ("a", "y")] == [("w1.py", 2), ("w1.py", 3)]
