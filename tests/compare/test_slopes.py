"""Slopes without the statement's names are known by their predictors, and a guess is never told."""

import pytest
from marks import builder

SHUFFLED = "data = data.sample(frac=1, random_state=1)"


def trolley(columns, first_line, response="data.response - 1"):
    return builder(
        "pooled_model",
        first_line,
        "A, C, I = data[['action', 'contact', 'intention']].to_numpy().T",
        f"X = np.column_stack([{columns}])",
        "phi = pt.dot(X, pm.Normal('w', 0, 0.5, shape=X.shape[1]))",
        "cutpoints = pm.Normal('cutpoints', 0, 1.5, shape=6, initval=np.arange(6.0), "
        "transform=pm.distributions.transforms.ordered)",
        f"pm.OrderedLogistic('y', phi, cutpoints, observed={response}, compute_p=False)",
    )


def told(found):
    return [(kind, variable) for kind, variable, _ in found.told]


@pytest.mark.parametrize("first_line", ["pass", SHUFFLED], ids=["in order", "shuffled"])
def test_a_recoded_predictor_shows_which_slope_is_meant(examined, first_line):
    found = examined("H2", trolley("I, 0.5 * C - 0.2, 1 - A, I * C, I * A", first_line))
    assert told(found) == [("term", "b_a"), ("term", "b_c")]
    assert "b_a for your w[2], b_c for your w[1]" in found.notes[0]


def test_the_missing_slope_is_the_one_with_no_recoded_predictor(examined):
    found = examined("H2", trolley("I * C, 1 - I * A, I, A", SHUFFLED))
    assert told(found) == [("missing", "b_c"), ("term", "b_ia")]


def test_slopes_that_could_be_either_way_round_are_not_named(examined):
    odd = "np.arange(len(data)) % 2, np.arange(len(data)) % 3"
    found = examined("H2", trolley(f"{odd}, I, I * A, I * C", "pass"))
    assert told(found) == [("term", "b_a"), ("term", "b_c")]
    assert "No term of the linear model" in found.text
    assert not any(name in found.notes[0] for name in ("w[0]", "w[1]"))


def test_a_wrong_outcome_on_shuffled_rows_loses_no_slope(examined):
    found = examined("H2", trolley("I * C, C, I, I * A, A", SHUFFLED, response="data.response"))
    assert told(found) == [("outcome", "response")]
    assert "b_a for your w[4]" in found.notes[0]
