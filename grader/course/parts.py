"""The base of a rubric's parts: validated like any record, but written with positional arguments."""

from typing import TypeVar, dataclass_transform

from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(Field,))
def part(cls: type[T]) -> type[T]:
    return dataclass(cls, frozen=True, config=ConfigDict(extra="forbid", defer_build=True))  # type: ignore[return-value]
