"""The course's figures have the axes and the series that their statements describe."""

import pytest

from grader.reports.charts import plane


def figure(result, title):
    return next(each for each in result.figures if each.title.startswith(title))


def test_each_column_is_a_series_at_its_own_labels(grade_with):
    errors = figure(grade_with("W2"), "Error by size")
    assert {each.label: each.x for each in errors.series} == dict.fromkeys(
        ["none", "complete", "partial"], [5, 10, 25, 35]
    )
    assert [tick.label for tick in plane(errors).x.ticks] == ["5", "10", "25", "35"]


def test_a_wrong_series_is_shown_beside_its_reference(grade_with):
    source = "def predictive_ranks(*fits):\n    return dict(poisson=np.zeros(10), gamma_poisson=np.zeros(10))"
    ranks = figure(grade_with("L2", source), "Where each society")
    assert [(each.label, len(each.x)) for each in ranks.series] == [
        (key + suffix, 10) for key in ("poisson", "gamma_poisson") for suffix in ("", ", reference")
    ]


def test_treatments_count_from_zero_and_each_has_its_own_interval(grade_with):
    result = grade_with("W6")
    assert figure(result, "The average actor").series[0].x == [0, 1, 2, 3]
    rows = [each.label for each in figure(result, "Simulated").intervals if each.role == "student"]
    assert rows == [f"Treatment {number}" for number in range(4)]


def test_a_density_keeps_its_height_at_a_bound(grade_with):
    [curve] = figure(grade_with("W5"), "The posterior of sigma_block").series
    assert (curve.x[0], curve.y[0]) == (0, pytest.approx(max(curve.y), rel=0.15))
