"""Which exercises a class's outputs cover, and how each of them stands in the course now."""

from grader.course.course import Course
from grader.errors import UserError
from grader.locations import BUNDLED_COURSE
from grader.results.stored import Assignment, current_terms


def current_assignment(course: Course, only: list[str], earlier: Assignment | None) -> Assignment:
    """With `--only`, the exercises of earlier runs stay in the outputs."""
    try:
        course.select(list(course.settings.points))
    except UserError as error:
        raise UserError(f"[points] in {course.settings_path}: {error}") from error
    if earlier and earlier.settings.title != course.settings.title and course.folder == BUNDLED_COURSE:
        raise UserError(
            f"The output folder was graded as {earlier.settings.title!r}, but this run has only the built-in "
            "course.toml. Name yours with --course, or choose another --out."
        )
    if earlier:
        _refuse_another_assignment(course, earlier)
    known = {terms.id: terms for terms in earlier.exercises} if earlier else {}
    whole = course.select(had=earlier.course_ids if earlier else ())
    covered = {*course.select(only or whole), *(known if only else ())}
    # With no `exercises` line these are the assignment, so they leave out what the course has gained since.
    course_ids = [name for name in course.ids if course.settings.exercises or name in {*whole, *covered}]
    return Assignment(
        settings=course.settings,
        course_ids=course_ids,
        exercises=[current_terms(course, name, known.get(name)) for name in course.ids if name in covered],
    )


def _refuse_another_assignment(course: Course, earlier: Assignment) -> None:
    """It would inherit the overrides, the absent students and the gradebook's column of the earlier one."""
    before = {name.casefold() for name in earlier.settings.exercises or earlier.course_ids}
    now = {name.casefold() for name in course.select(had=earlier.course_ids)}
    if before.isdisjoint(now) or (before != now and earlier.settings.title != course.settings.title):
        ids = ", ".join(terms.id for terms in earlier.exercises)
        raise UserError(
            f"The output folder holds the marks of {earlier.settings.title!r} ({ids}), and "
            f"{course.settings_path} now sets another assignment. Choose another --out."
        )
