"""One pytest test for each check. Only a handout's pytest.ini loads it, so no other project notices it."""

from collections.abc import Generator, Iterator
from contextlib import chdir, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from grader.course.course import Course
from grader.effort import workers
from grader.errors import UserError
from grader.reports.wording import check_text
from grader.results.exercise import CheckResult
from grader.sandbox.launcher import FOR_MANY, FOR_ONE, Launcher
from grader.student.work import Selection
from grader.submission.locate import locate

_PER_CORE = 3  # exercises in a batch; with many more, `pytest -x` would stop late


def pytest_configure(config: pytest.Config) -> None:
    try:
        config.pluginmanager.register(Handout(config))
    except UserError as error:
        raise pytest.UsageError(str(error)) from error


class Handout:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self.course = course = Course.find(config.rootpath)
        with chdir(course.folder):
            ids, self._work = Selection(course, [], []).read()
        # An exercise that no file answers is listed under course.toml, and fails there.
        self._ids_by_file: dict[Path, list[str]] = {}
        for name in ids:
            located = locate(self._work.files, name, course.catalogue)
            path = course.folder / located.file.path if located else course.settings_path
            self._ids_by_file.setdefault(path if path.is_file() else course.settings_path, []).append(name)
        self._selected: list[str] = []
        self._results: dict[str, dict[str, CheckResult]] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> Generator[None, Any, Any]:
        """Takes an answer's file from pytest's own collector, which would import it and run all of it."""
        others = yield
        if ids := self._ids_by_file.get(file_path.resolve()):
            return [AnswerFile.from_parent(parent, path=file_path, handout=self, ids=ids)]
        return others

    @cached_property
    def _launcher(self) -> Launcher:
        launcher = Launcher(confined=False, handler=FOR_MANY if len(set(self._selected)) > 1 else FOR_ONE)
        self._config.add_cleanup(launcher.close)
        return launcher

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._selected = [item.parent.name for item in session.items if isinstance(item, CheckItem)]

    def results(self, exercise_id: str) -> dict[str, CheckResult]:
        """Grades the next few selected exercises along with this one, so that no core is idle."""
        if exercise_id not in self._results:
            launcher = self._launcher
            from grader.student.checking import Checker

            waiting = [
                name for name in dict.fromkeys([exercise_id, *self._selected]) if name not in self._results
            ]
            tasks = [self.course.task(exercise_id)]
            for name in waiting[1 : _PER_CORE * workers(None)]:
                with suppress(UserError):  # it is raised again when that exercise's own tests run
                    tasks.append(self.course.task(name))
            for exercise in Checker(self.course, launcher).check(tasks, self._work).exercises:
                self._results[exercise.id] = {check.name: check for check in exercise.checks}
        return self._results[exercise_id]


class AnswerFile(pytest.File):
    def __init__(self, *, handout: Handout, ids: list[str], **node: Any) -> None:
        super().__init__(**node)
        self._handout, self._ids = handout, ids

    def collect(self) -> Iterator[pytest.Collector]:
        for name in self._ids:
            yield ExerciseChecks.from_parent(self, name=name, handout=self._handout)


class ExerciseChecks(pytest.Collector):
    def __init__(self, *, handout: Handout, **node: Any) -> None:
        super().__init__(**node)
        self.handout = handout

    def collect(self) -> Iterator[pytest.Item]:
        for check in self.handout.course.exercise(self.name).rubric.checks:
            yield CheckItem.from_parent(self, name=check.label)


class CheckItem(pytest.Item):
    parent: ExerciseChecks

    def runtest(self) -> None:
        check = self.parent.handout.results(self.parent.name)[self.name]
        if check.outcome == "deferred":
            pytest.skip(check.message)
        if check.outcome != "passed":
            pytest.fail(check_text(check), pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return (
            str(excinfo.value) if excinfo.errisinstance(UserError) else super().repr_failure(excinfo, style)
        )

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.parent.name}: {self.name}"
