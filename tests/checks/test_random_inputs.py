"""The inputs of the course's random analyses show every misuse of a parameter's draws, at any seed."""

import numpy as np
import pytest
from scipy.special import expit

from grader.checks.cases import Case
from grader.checks.outputs import compare, summary
from grader.sandbox.messages import Output

LOG_POPULATION = np.log([1100, 1500, 3600, 4791, 7400, 8000, 9200, 13000, 17500, 275000])


def new_actors(p, rng):
    return expit(rng.normal(p["a_bar"], p["sigma_actor"]) + p["b"])


ANALYSES = {
    ("W1", "new_tanks"): (lambda p, rng: expit(rng.normal(p["a_bar"], p["sigma_tank"])), "a_bar sigma_tank"),
    ("L2", "simulate_tools"): (lambda p, rng: rng.poisson(np.exp(p["a"] + p["b"] * LOG_POPULATION)), "a b"),
    ("W6", "new_actors"): (new_actors, "a_bar sigma_actor b"),
    ("W6", "new_actor_change"): (lambda p, rng: np.diff(new_actors(p, rng))[:, 0], "a_bar sigma_actor b"),
}
MISUSES = {
    "mean": lambda draws, rng: np.broadcast_to(draws.mean(axis=0), draws.shape),
    "median": lambda draws, rng: np.broadcast_to(np.median(draws, axis=0), draws.shape),
    "first chain": lambda draws, rng: np.vstack([draws[: len(draws) // 2]] * 2),
    "shuffled": lambda draws, rng: rng.permutation(draws),
}
SEEDS = range(8)


@pytest.mark.parametrize(("exercise", "function"), ANALYSES)
def test_right_forms_pass_and_each_misuse_of_each_parameter_fails(builtin_course, exercise, function):
    task, (simulate, names) = builtin_course.task(exercise), ANALYSES[exercise, function]
    check = next(check for check in task.exercise.rubric.checks if check.label == function)
    forms = {
        "as it is": lambda p, rng: p,
        "resampled": lambda p, rng: (lambda rows: {n: p[n][rows] for n in p})(
            rng.choice(len(p["a"]), len(p["a"]))
        ),
        "reversed": lambda p, rng: {name: draws[::-1] for name, draws in p.items()},
    }
    right = set(forms)
    for name in names.split():
        for words, misuse in MISUSES.items():
            forms[f"{words} {name}"] = lambda p, rng, name=name, misuse=misuse: (
                p | {name: misuse(p[name], rng)}
            )
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        request = check.call(Case(altered=True, seed=seed, alteration="split"), task)
        draws = {n: v.reshape(v.shape[0] * v.shape[1], -1) for n, v in request.arguments[0].values.items()}

        def calls(form, count, draws=draws, rng=rng):
            return [{"": Output(values=simulate(form(draws, rng), rng).astype(float))} for _ in range(count)]

        expected = summary(calls(forms["as it is"], 150), spiky=True)
        marks = {
            words: compare(calls(form, request.times), expected, check.within)
            for words, form in forms.items()
        }
        assert {words for words, mark in marks.items() if mark.outcome == "passed"} == right
