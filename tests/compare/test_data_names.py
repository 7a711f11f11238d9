import numpy as np

from grader.compare.data_names import DataNames


def test_a_yes_or_no_column_is_preferred_to_a_level_of_a_wider_one():
    ward = np.array([1, 2, 3, 4, 1, 2])
    names = DataNames({"Ward": ward, "ICU": np.where(ward == 1, "yes", "no")}, [])
    assert names.values((ward == 1).astype(float)) == "(ICU[i] = yes)"
    assert names.values((ward == 2).astype(float)) == "(Ward[i] = 2)"
