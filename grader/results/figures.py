"""What a report draws, as data. Drawing is left to the outputs."""

from typing import Annotated, Literal

from pydantic import Field

from grader.records import Record


class Series(Record):
    label: str
    role: Literal["student", "reference", "data"]
    x: list[float]
    y: list[float]


class Scatter(Record):
    """Dots against a numeric axis, such as raw and estimated survival by tank."""

    kind: Literal["scatter"] = "scatter"
    title: str
    description: str  # says in words what the picture shows
    x_label: str
    y_label: str
    series: list[Series]
    linked: bool = False  # join the dots that share an index, to show how far each one moved


class Curves(Record):
    """Densities over one another."""

    kind: Literal["curves"] = "curves"
    title: str
    description: str
    x_label: str
    series: list[Series]


class Interval(Record):
    label: str  # intervals with one label share a row
    role: Literal["student", "reference"]
    centre: float
    low: float
    high: float


class Intervals(Record):
    """One row per label, such as sigma_tank or WAIC across models."""

    kind: Literal["intervals"] = "intervals"
    title: str
    description: str
    x_label: str
    intervals: list[Interval]


class Table(Record):
    kind: Literal["table"] = "table"
    title: str
    description: str
    columns: list[str]
    rows: list[list[str]]


Figure = Annotated[Scatter | Curves | Intervals | Table, Field(discriminator="kind")]
