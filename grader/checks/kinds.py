"""The list of all kinds of check, and their ids within a rubric."""

from copy import copy
from itertools import count
from typing import Annotated

from pydantic import Field

from grader.checks.analyses import Analysis
from grader.checks.conclusions import Conclusion
from grader.checks.criteria import Loo, LooOrder, Waic, WaicOrder
from grader.checks.estimates import Quantity, Trend
from grader.checks.models import Form, SameModel, Structure
from grader.checks.prior_predictive import PriorPredictive
from grader.checks.written import Written

Check = Annotated[
    SameModel
    | Form
    | Structure
    | PriorPredictive
    | Quantity
    | Trend
    | Waic
    | WaicOrder
    | Loo
    | LooOrder
    | Analysis
    | Conclusion
    | Written,
    Field(discriminator="kind"),
]


def with_ids(checks: list[Check]) -> list[Check]:
    """Gives each check without an id one such as "quantity:model:sigma". A repeat ends in ":2"."""
    taken, named = {check.id for check in checks}, []
    for check in map(copy, checks):  # rubrics may share a check
        if not check.id:
            stem = ":".join([check.kind, *check.subject()])
            options = (f"{stem}:{number}" if number > 1 else stem for number in count(1))
            object.__setattr__(check, "id", next(option for option in options if option not in taken))
            taken.add(check.id)
        named.append(check)
    return named
