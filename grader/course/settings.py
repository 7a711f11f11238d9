"""`course.toml`: the assignment's exercises, points, due date, late policy and extensions."""

import difflib
import tomllib
from datetime import date, datetime, time
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BeforeValidator, Field, ValidationError, field_validator, model_validator
from pydantic_core import ErrorDetails

from grader.errors import UserError
from grader.records import Record


def _moment(value: Any) -> datetime:
    """Reads a date or a time. A date with no time of day lasts to its end."""
    if isinstance(value, str):
        try:
            value = date.fromisoformat(value) if len(value) <= 10 else datetime.fromisoformat(value)
        except ValueError:
            value = None
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, time(23, 59, 59))
    raise ValueError("write a date as year-month-day, such as 2027-02-01 or 2027-02-01T23:59:00")


def _extension(value: Any) -> datetime | float:
    if type(value) not in (int, float):
        return _moment(value)
    if not 0 <= value <= 3650:
        raise ValueError("an extension is a date, or a number of days from 0 to 3650")
    return float(value)


Amount = Annotated[float, Field(ge=0, le=1e6, strict=True)]
Percent = Annotated[float, Field(ge=0, le=100, strict=True)]


class LatePolicy(Record):
    percent_per_day: Percent = 0  # of the marks earned, for each day begun
    max_percent: Percent = 100
    grace_minutes: Amount = 0
    zero_after_days: Amount | None = None
    applied_by: Literal["tadpole", "platform"] | None = None  # unset, no penalised mark is uploaded


class Settings(Record):
    title: str = "Course"
    order: list[str] = []
    exercises: list[str] = []  # empty means all
    added_later: list[str] = []  # an assignment that began without these does not gain them
    points: dict[str, Amount] = {}
    due: Annotated[datetime, BeforeValidator(_moment)] | None = None
    timezone: str | None = None
    late: LatePolicy | None = None
    extensions: dict[str, Annotated[datetime | float, BeforeValidator(_extension)]] = {}

    @field_validator("order", "exercises", "points")
    @classmethod
    def _each_id_once(cls, ids: Any) -> Any:
        seen: set[str] = set()
        for name in ids:
            if name.casefold() in seen:
                raise ValueError(f"{name} is there twice")
            seen.add(name.casefold())
        return ids

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        try:
            if name is not None:
                ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError('write a time zone as "Europe/Berlin", "America/Chicago" or "UTC"') from None
        return name

    @model_validator(mode="after")
    def _deadlines_are_complete(self) -> Self:
        if self.due is None and (self.late or self.extensions):
            raise ValueError("[late] and [extensions] need a due date, such as due = 2027-02-01T23:59:00")
        if self.due and self.due.tzinfo is None and self.timezone is None:
            raise ValueError('the due date needs a time zone, such as timezone = "Europe/Berlin"')
        return self

    def zoned(self, moment: datetime) -> datetime:
        """Gives the moment on the course's clock. One that names no zone is read from that clock."""
        zone = ZoneInfo(self.timezone) if self.timezone else (self.due or moment).tzinfo
        return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)

    def points_for(self, exercise_id: str) -> float | None:
        wanted = exercise_id.casefold()
        return next((points for name, points in self.points.items() if name.casefold() == wanted), None)


def read_settings(path: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise UserError(
            f"{path} is not valid TOML: {error}. Text, and names with spaces, go in straight double quotes; "
            "numbers are written as 7.5, and times as 2027-02-01T23:59:00."
        ) from error
    except ValidationError as error:
        raise UserError("\n".join(f"{path}: {_explain(problem)}" for problem in error.errors())) from error


def _explain(problem: ErrorDetails) -> str:
    place = [str(part) for part in problem["loc"]]
    reason = str(problem["ctx"]["error"]) if problem["type"] == "value_error" else problem["msg"]
    if not place:
        return f"{reason}."
    if len(place) > 1 and place[1] in Settings.model_fields:
        return f"the line that sets {place[1]} belongs above the first [section], not in [{place[0]}]."
    if problem["type"] == "extra_forbidden":
        known = list((LatePolicy if place[0] == "late" and len(place) > 1 else Settings).model_fields)
        close = difflib.get_close_matches(place[-1].lower(), known, n=1)
        advice = f"Did you mean {close[0]}?" if close else f"The settings here are {', '.join(known)}."
        return f"there is no setting {'.'.join(place)}. {advice}"
    return f"{'.'.join(place)} = {problem['input']!r}: {reason}."


def student_copy(settings: Settings) -> str:
    """Gives the text of a handout's course.toml. What is listed here is all that students may see."""
    import tomli_w

    public = {"title", "order", "exercises", "added_later", "due", "timezone", "points", "late"}
    return tomli_w.dumps(settings.model_dump(include=public, exclude_defaults=True))
