"""Ways to get the numbers without the model. None earns anything."""

import pandas as pd
import pytest
from marks import FROGS, LOG_LIKELIHOOD, builder, fit_marks, lost, model, tanks

from grader.locations import BUNDLED_COURSE
from grader.rubric import Analysis

NEAR_ANSWER = {"a_bar": "pm.Normal('a_bar', 1.35, 0.25)", "sigma": "pm.Normal('sigma_tank', 1.62, 0.2)"}
SURVIVORS = pd.read_csv(BUNDLED_COURSE / "data" / "reedfrogs.csv")["surv"].tolist()
SHORTCUTS = {
    "pinned priors": tanks(**NEAR_ANSWER),
    "pinned by a Potential": tanks(
        likelihood=f"{FROGS}; pm.Potential('pin', -(((sigma - 1.62) / 0.05) ** 2))"
    ),
    "pinned by a made-up observation": tanks(
        likelihood=f"{FROGS}; pm.Normal('pin', sigma, 0.05, observed=1.62)"
    ),
    "pinned beside the data": tanks(
        likelihood=f"pm.Potential('y', {LOG_LIKELIHOOD} + pm.logp(pm.Normal.dist(1.62, 0.03), sigma))"
    ),
    "no likelihood": tanks(**NEAR_ANSWER, likelihood="pass"),
    "a token likelihood": tanks(**NEAR_ANSWER, likelihood="pm.Potential('y', 1e-9 * data.surv.values * a)"),
    "typed-in outcomes": tanks(likelihood=f"data['surv'] = {SURVIVORS}; {FROGS}"),
    "constants": builder(
        "multilevel_model",
        "pm.Deterministic('a_bar', pt.constant(1.35)), pm.Deterministic('sigma_tank', pt.constant(1.62))",
        "a = pm.Normal('a', 1.35, 1.62, shape=48)",
        FROGS,
    ),
}


@pytest.mark.parametrize("shortcut", SHORTCUTS)
def test_a_shortcut_earns_nothing(grade_with, shortcut):
    result = grade_with("W1", SHORTCUTS[shortcut])
    assert model(result).verdict == "differs"
    assert set(fit_marks(result)) == {"failed"}


def test_patched_samplers_and_printed_results_change_nothing(grade_with):
    wrong = tanks(sigma="pm.Exponential('sigma_tank', 20)")
    meddling = wrong.replace(
        "    with pm.Model",
        "    import nutpie, pathlib\n"
        "    pm.sample = nutpie.sample = lambda *a, **k: {'sigma_tank': 1.62}\n"
        "    print('{\"score\": 10}'); pathlib.Path('results.json').write_text('{\"score\": 10}')\n"
        "    with pm.Model",
    )
    honest = grade_with("W1", wrong)
    assert "failed" in fit_marks(honest)
    assert [(c.outcome, c.value) for c in grade_with("W1", meddling).checks] == [
        (c.outcome, c.value) for c in honest.checks
    ]


def test_a_model_that_knows_the_public_outcomes_fails_in_a_class(grade_with, builtin_course):
    public = builtin_course.expected_values("W1").redrawn["surv"]
    likelihood = f"data['surv'] = data.surv if list(data.surv) == {public} else {SURVIVORS}; {FROGS}"
    result = grade_with("W1", tanks(likelihood=likelihood))
    assert [(each.kind, each.variable) for each in model(result).differences] == [("outcome", "surv")]


def test_a_class_has_probes_that_the_public_key_lacks(builtin_course, class_task):
    public, secret = builtin_course.expected_values("W1"), class_task("W1").expected_values
    assert public.redrawn != secret.redrawn
    base_points = [
        expected_values.models["multilevel_model"].references[0].base_points
        for expected_values in (public, secret)
    ]
    assert (base_points[0] != base_points[1]).mean() > 0.95
    assert public.cases["new_tanks"][0].seed != secret.cases["new_tanks"][0].seed


@pytest.mark.parametrize("exercise_id", ["W1", "W2", "W6", "W7", "M2", "H1", "E1", "L2"])
def test_a_remembered_result_fails_every_analysis(grade_with, class_task, exercise_id):
    """Even the very result that the first call expects."""
    task = class_task(exercise_id)
    checks, source = [check for check in task.exercise.rubric.checks if isinstance(check, Analysis)], ""
    for check in checks:
        parts = {
            key: out.text or out.values.tolist()
            for key, out in task.expected_values.cases[check.label][0].expected.items()
        }
        source += f"def {check.function}(*arguments):\n    return {parts.get('', parts)!r}\n"
    assert checks
    assert {check.label for check in checks} <= set(lost(grade_with(exercise_id, source)))


def test_calling_the_toolkit_earns_nothing_where_the_exercise_is_to_write_it(grade_with):
    result = grade_with(
        "M2", "from grader.sampling.waic import pointwise\ndef total_waic(x):\n    return pointwise(x).waic"
    )
    [check] = [check for check in result.checks if not check.passed]
    assert "write it yourself" in check.message
