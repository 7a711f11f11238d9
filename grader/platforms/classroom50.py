"""Classroom 50's result.json, which the student can read as soon as it is written."""

import json
import re
from collections.abc import Mapping

from grader.errors import UserError
from grader.reports.release import before_release
from grader.reports.wording import OUTCOMES, check_text, one_line
from grader.results.student import StudentResult

_REQUIRED = {
    "classroom": "CLASSROOM",
    "assignment": "ASSIGNMENT",
    "submission": "SUBMISSION_TAG",
    "commit": "COMMIT_URL",
    "release": "RELEASE_URL",
}
_TAG_TIME = re.compile(r"submit/(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\dZ)")


def classroom50_result(result: StudentResult, environment: Mapping[str, str]) -> str:
    """Gives the text of result.json.

    Pending marks count in the maximum alone. Answers that are marked later count in neither figure.

    Classroom 50 takes only whole numbers, so where any mark has a fraction, all are in hundredths.
    """
    checks = [
        (exercise.id, check) for exercise in before_release(result).exercises for check in exercise.checks
    ]
    whole = all(round(marks, 6) % 1 == 0 for _, check in checks for marks in (check.score, check.max_score))
    tests, score, max_score = [], 0, 0
    for exercise, check in checks:
        marked = check.outcome in ("passed", "failed")
        scale = 0 if check.outcome == "deferred" else 1 if whole else 100
        earned, worth = round(check.score * scale), round(check.max_score * scale)
        score, max_score = score + earned, max_score + worth
        note = "" if marked else f" ({OUTCOMES[check.outcome]})"
        tests.append(
            {
                "test-name": one_line(f"{exercise}: {check.name}{note}"),
                # One false makes the whole run a failure, which an answer marked later is not.
                "passed": check.outcome in ("passed", "deferred"),
                "score": earned,
                "max-score": worth,
                "message": check_text(check),
            }
        )
    return json.dumps(
        _identity(environment) | {"score": score, "max-score": max_score, "tests": tests}, indent=1
    )


def _identity(environment: Mapping[str, str]) -> dict[str, object]:
    if unset := [name for name in _REQUIRED.values() if not environment.get(name)]:
        raise UserError(f"Classroom 50's runner sets {', '.join(unset)}, which this environment lacks.")
    tag = environment["SUBMISSION_TAG"]
    if not tag.startswith("submit/"):
        raise UserError(
            f"SUBMISSION_TAG is {tag!r}, but Classroom 50 takes only tags that start with submit/."
        )
    identity: dict[str, object] = {
        "schema": "classroom50/result/v1",
        **{key: environment[name] for key, name in _REQUIRED.items()},
        "review": environment.get("REVIEW_URL") or environment["COMMIT_URL"],
    }
    # The runner stamps the time itself in any case, along with the owner.
    if time := _TAG_TIME.match(tag):
        identity["datetime"] = ":".join(time.groups())
    return identity
