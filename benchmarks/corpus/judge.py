"""Puts cases of the corpus before the grader."""

from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from benchmarks.corpus.cases import Case, answer_files
from grader.checks.marks import CheckContext
from grader.course.course import Course
from grader.course.key import GradingTask
from grader.judging.answers import ModelAnswer
from grader.judging.exercise import grade_exercise
from grader.sandbox.conversation import Conversation
from grader.sandbox.launcher import Launcher
from grader.sandbox.messages import Program
from grader.submission.locate import locate


@dataclass(frozen=True)
class Judged:
    verdict: str
    accepted: bool  # full marks
    pinned: bool = False  # the diagnosis names the mutated term and no other
    sampled: bool = False
    remarks: str = ""


@dataclass
class Bench:
    course: Course
    tasks: dict[str, GradingTask]
    launcher: Launcher

    def judge(self, case: Case) -> Judged:
        return self._diagnose(case) if case.mutant else self._grade(case)

    def _grade(self, case: Case) -> Judged:
        exercise_id = case.spec.exercise
        result = grade_exercise(
            self.tasks[exercise_id], answer_files(self.course, exercise_id, [case.source]), self.launcher
        )
        model = next(model for model in result.models if model.name == case.spec.name)
        remarks = " ".join(
            [*result.flags, *(f"{c.name}: {c.message}" for c in result.checks if not c.passed)]
        )
        return Judged(
            model.verdict, result.score == result.max_score, sampled=model.fit == "sampled", remarks=remarks
        )

    def _diagnose(self, case: Case) -> Judged:
        """Without the sampling, which has no part in a verdict or a diagnosis."""
        with self.answer(case) as answer:
            terms = [fault.term for fault in answer.faults if fault.term != "names"]
            accepted, remarks = answer.verdict == "same", answer.message
            if case.spec.open:
                check = next(
                    c
                    for c in answer.task.exercise.rubric.checks
                    if c.kind == "structure" and c.model == case.spec.name
                )
                mark = check.mark(CheckContext(answer.task, answer.conversation, {check.model: answer}, {}))
                accepted, remarks = mark.outcome == "passed", mark.message
                terms += ["structure"] * (mark.outcome == "failed" and bool(mark.value))
            return Judged(
                answer.verdict,
                accepted,
                len(terms) == 1 and terms[0] in case.mutant.terms,
                remarks=f"{terms} {remarks}",
            )

    @contextmanager
    def answer(self, case: Case):
        task = self.tasks[case.spec.exercise]
        located = locate(
            answer_files(self.course, task.exercise.id, [case.source]), task.exercise.id, task.catalogue
        )
        work = Program(main=located.file, siblings=located.siblings, datasets=task.datasets)
        model = next(model for model in task.exercise.rubric.models if model.name == case.spec.name)
        with (
            Conversation(self.launcher, work, task.exercise.rubric.seconds) as conversation,
            np.errstate(all="ignore"),
        ):
            yield ModelAnswer(model, task, conversation, always_sample=True, seed=0)
