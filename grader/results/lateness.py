"""The late policy. It goes by the platform's time or the instructor's word, and never guesses."""

import math
from datetime import UTC, datetime, timedelta

from grader.course.settings import LatePolicy, Settings
from grader.results.roster import Person
from grader.results.student import StudentResult
from grader.results.totals import summed, tidy

DAY = timedelta(days=1)


def deadline(settings: Settings, extension: datetime | float | None) -> datetime | None:
    if settings.due is None:
        return None
    if isinstance(extension, datetime):
        return settings.zoned(extension)
    return settings.zoned(settings.due) + DAY * (extension or 0)


def apply_late_policy(
    result: StudentResult,
    person: Person,
    settings: Settings,
    due: datetime | None,
    days_by_hand: float | None,
) -> StudentResult:
    policy = settings.late or LatePolicy()
    if days_by_hand is not None:
        grounds = "as set by the instructor" + (f", due {_clock(due)}" if due else "")
        return _penalised(result, policy, math.ceil(days_by_hand), grounds)
    if due is None:
        return result
    if person.submitted is None:
        if not person.late:
            return result
        flag = (
            f"Marked late by the platform, which gives no time; the deadline was {_clock(due)}. No penalty "
            "was applied. To set one, override `late` with the number of days past that deadline."
        )
        return result.model_copy(update={"flags": [*result.flags, flag]})
    submitted = settings.zoned(person.submitted)
    # Two times in one zone subtract as the wall clock does, so a day ends at the deadline's time of day.
    overdue = submitted - due - timedelta(minutes=policy.grace_minutes)
    if submitted.astimezone(UTC) <= due.astimezone(UTC) + timedelta(minutes=policy.grace_minutes):
        return result
    days = max(1, math.ceil(overdue / DAY))
    return _penalised(result, policy, days, f"submitted {_clock(submitted)}, due {_clock(due)}")


def _penalised(result: StudentResult, policy: LatePolicy, days: int, grounds: str) -> StudentResult:
    if not days:
        return result.model_copy(update={"late_note": f"On time ({grounds})."})
    percent = min(days * policy.percent_per_day, policy.max_percent)
    if policy.zero_after_days is not None and days > policy.zero_after_days:
        percent = 100
    cost = f"{percent:g}% of the marks earned is taken off" if percent else "no penalty"
    note = f"{days} day{'s' * (days != 1)} late ({grounds}): {cost}."
    penalty = tidy(result.score * percent / 100)
    return summed(result.model_copy(update={"late_penalty": penalty, "late_note": note}))


def _clock(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M %Z}"
