"""One model that a student handed in: its verdict, and the fit that its checks are marked on."""

import re
from functools import cached_property

from grader.checks.marks import Mark
from grader.checks.models import Structure
from grader.compare.differences import Difference
from grader.compare.verdicts import Finding, examine
from grader.course.key import GradingTask, Reference
from grader.course.rubric import Model
from grader.judging.sampled import NoFit, SampledFit
from grader.judging.structure import measure_structure
from grader.model.budget import OverBudget, limited_work
from grader.model.traced import TracedModel
from grader.results.exercise import FitKind, ModelResult, Verdict
from grader.sampling.fits import FitSummary
from grader.sandbox.conversation import Conversation
from grader.sandbox.messages import BuildModel, Failure, Frame, Reply
from grader.submission.files import Location

_BROADCAST_HINT = (
    "An observed column of shape (n, 1) broadcasts against a vector to a matrix. Pass a flat column."
)


class ModelAnswer:
    def __init__(
        self, spec: Model, task: GradingTask, conversation: Conversation, always_sample: bool, seed: int
    ) -> None:
        self.spec, self.task, self.conversation = spec, task, conversation
        self._always_sample, self._seed = always_sample, seed
        self.finding: Finding | None = None
        self.faults: list[Difference] = []

        reply = self.build({})
        redrawn_model = (
            self.build(task.expected_values.redrawn) if reply.model and task.expected_values.redrawn else None
        )
        self.failure, self.location = reply.failure, reply.location
        if redrawn_model and redrawn_model.failure:
            message = f"With other outcomes in the same rows: {redrawn_model.failure.message}"
            self.failure, self.location = (
                redrawn_model.failure.model_copy(update={"message": message}),
                redrawn_model.location,
            )
        elif reply.model:
            self._examine(reply.model, redrawn_model.model if redrawn_model else None)
        if self.failure and self.failure.kind == "broadcast":
            self.faults = [
                Difference(
                    "likelihood", self.failure.message, _BROADCAST_HINT, label="The outcome broadcasts"
                )
            ]

    def _examine(self, model: TracedModel, redrawn_model: TracedModel | None) -> None:
        try:
            with limited_work():
                self.finding = examine(
                    model, redrawn_model, self.spec, self.task.expected_values.models[self.spec.name]
                )
        except OverBudget:
            self.failure = Failure(
                kind="unsupported", message="The model is too large for the grader to compare."
            )
            return
        self.faults = self.finding.faults
        self.location = self._line_of_fault() or self.location

    def build(self, replaced: dict) -> Reply:
        frame = Frame(name=self.task.exercise.rubric.data, replaced=replaced)
        reply = self.conversation.ask(BuildModel(name=self.spec.name, frame=frame))
        if not reply.model and not reply.failure:
            reply.failure = Failure(kind="error", message="No model came back.")
        return reply

    def measure_structure(self, check: Structure) -> Mark:
        return measure_structure(check, self)

    @property
    def verdict(self) -> Verdict:
        if self.finding:
            return self.finding.verdict
        assert self.failure
        verdicts: dict[str, Verdict] = {
            "missing": "missing",
            "unsupported": "undecided",
            "broadcast": "differs",
        }
        return verdicts.get(self.failure.kind, "error")

    @property
    def reference(self) -> Reference:
        return (
            self.finding.reference
            if self.finding
            else self.task.expected_values.models[self.spec.name].references[0]
        )

    @property
    def solution_fit(self) -> FitSummary:
        """The targets are the solution's, whichever variant the student's model is."""
        return self.task.fits[self.task.expected_values.models[self.spec.name].references[0].fit]

    @cached_property
    def sampled(self) -> SampledFit | None:
        if self.finding is None or (self.verdict == "same" and not self._always_sample):
            return None
        return SampledFit(self.finding, self.spec, self.task, self._seed)

    @property
    def fit(self) -> FitSummary | None:
        if self.sampled:
            return self.sampled.fit
        return self.task.fits[self.reference.fit] if self.finding else None

    @property
    def fit_kind(self) -> FitKind | None:
        return None if self.fit is None else "sampled" if self.sampled else "reference"

    @property
    def no_fit(self) -> NoFit | None:
        """Why no check may be marked on this model's fit."""
        if self.finding is None:
            return NoFit(
                f"There is no fit of {self.spec.name} to check.", charged=self.verdict != "undecided"
            )
        return self.sampled.objection if self.sampled else None

    @property
    def message(self) -> str:
        if self.faults:
            return " ".join(fault.message for fault in self.faults)
        if self.failure:
            return self.failure.message
        if self.verdict == "undecided":
            return "The grader could neither show this to be the statement's model, nor find a difference."
        if self.spec.open:
            if self.verdict == "same":
                return (
                    "A coding that the key "
                    f"knows{f': {self.reference.label}' if self.reference.label else ''}."
                )
            return "A coding or priors of your own, which this exercise allows."
        return "The same model as the statement's."

    @property
    def hint(self) -> str:
        hints = [fault.hint for fault in self.faults] or [self.failure.hint if self.failure else ""]
        return " ".join(dict.fromkeys(filter(None, hints)))

    def _line_of_fault(self) -> Location | None:
        """Where the variable at fault is named, within the function or else in the file."""
        name = next((fault.variable for fault in self.faults if fault.variable), None)
        file = self.conversation.program.main
        if name is None or self.location is None or self.location.file != file.path:
            return None
        pattern = re.compile(rf"\(\s*(name\s*=\s*)?[\"']{re.escape(name)}[\"']\s*,")
        lines = [file.location(file.text.count("\n", 0, m.start()) + 1) for m in pattern.finditer(file.text)]
        start = (self.location.cell or 0, self.location.line)
        later = [line for line in lines if (line.cell or 0, line.line) >= start]
        return next(iter(later + lines), None)

    def result(self) -> ModelResult:
        return ModelResult(
            name=self.spec.name,
            verdict=self.verdict,
            fit=self.fit_kind,
            message=self.message,
            open=self.spec.open and not self.faults,
            terms=[fault.term for fault in self.faults],
            hint=self.hint,
            fit_note=self.sampled.note if self.sampled else "",
            location=self.location,
        )
