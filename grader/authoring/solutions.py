"""Runs a course's solutions, in the same way as students' work."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from grader.compare.alignment import Candidate
from grader.course.datasets import Columns, Dataset
from grader.course.key import Exercise, GradingTask
from grader.errors import UserError
from grader.judging.answers import ModelAnswer
from grader.judging.columns import outcomes_and_trials
from grader.model.joint import Joint
from grader.sandbox.conversation import Conversation
from grader.sandbox.launcher import Launcher
from grader.sandbox.messages import BuildModel, Frame, Instruction, Program, Reply
from grader.submission.files import SourceFile
from grader.submission.selector import Script

_SECONDS = 300


class Solution:
    def __init__(self, folder: Path, exercise: Exercise, datasets: list[Dataset], launcher: Launcher) -> None:
        self.exercise, self.datasets, self._launcher, self._folder = exercise, datasets, launcher, folder
        own = [f"{exercise.stem}.py", f"rubrics/{exercise.stem}.py"]
        self._files = [
            SourceFile(
                path=name,
                text=(folder / name).read_text(encoding="utf-8-sig"),
                imported_as=[name.removesuffix(".py").replace("/", ".")],
            )
            for name in dict.fromkeys([*own, *exercise.sources])
        ]
        self._conversations: dict[str, Conversation] = {}

    @property
    def data(self) -> Dataset | None:
        return self.datasets[0] if self.exercise.rubric.data else None

    def close(self) -> None:
        for conversation in self._conversations.values():
            conversation.close()

    def slip(self, message: str) -> UserError:
        return UserError(f"{self._folder / 'rubrics' / self.exercise.stem}.py: {message}")

    def conversation(self, name: str) -> Conversation:
        """With the first file that defines `name`: the solution, its rubric, or one that they import."""
        main = next((file for file in self._files if Script(file).definition(name)), self._files[0])
        if main.path not in self._conversations:
            work = Program(
                main=main, siblings=[file for file in self._files if file is not main], datasets=self.datasets
            )
            self._conversations[main.path] = Conversation(self._launcher, work, _SECONDS)
        return self._conversations[main.path]

    def ask(self, task: Instruction) -> Reply:
        reply = self.conversation(task.name).ask(task)
        if reply.failure:
            place = reply.location or f"{self.exercise.stem}.py"
            raise UserError(f"{self._folder}/{place}: {task.name}: {reply.failure.message}")
        return reply

    def reference_answers(self, name: str, task: GradingTask) -> Iterator[ModelAnswer]:
        """Reads the solution's model and each accepted variant as if a student had handed it in."""
        model = next(model for model in task.exercise.rubric.models if model.name == name)
        key = task.expected_values.models[name]
        for builder in (reference.builder for reference in key.references):
            values = task.expected_values.model_copy(update={"models": {builder: key}})
            alone = task.model_copy(update={"expected_values": values})
            yield ModelAnswer(replace(model, name=builder), alone, self.conversation(builder), False, 0)

    def candidates(self, builder: str, redrawn: Columns) -> list[Candidate]:
        """The builder's model on the real outcomes, and on the redrawn ones if there is data."""
        name = self.exercise.rubric.data
        frames = [Frame(name=name)] + [Frame(name=name, replaced=redrawn)] * bool(redrawn)
        models = [
            model for frame in frames if (model := self.ask(BuildModel(name=builder, frame=frame)).model)
        ]
        counterparts = models[::-1] if redrawn else [None]
        return [
            Candidate(Joint(model, redrawn_model))
            for model, redrawn_model in zip(models, counterparts, strict=True)
        ]


def redraw(dataset: Dataset | None, random: np.random.RandomState) -> Columns:
    """Other outcomes for the same rows, of the same kind."""
    if dataset is None or dataset.spec.outcome is None:
        return {}
    outcomes, trials = outcomes_and_trials(dataset)
    while True:
        if dataset.spec.trials:
            drawn = random.binomial(trials, random.uniform(0.25, 0.85, trials.size))
        elif outcomes.dtype.kind == "f" or np.unique(outcomes).size == 1:
            noise = random.normal(0, outcomes.std() or 2, outcomes.size)
            drawn = outcomes + (
                noise.round(3) if outcomes.dtype.kind == "f" else np.ceil(np.abs(noise)).astype(int)
            )
        else:
            # Every value stays present, since a model may count its categories.
            drawn = random.choice(outcomes, outcomes.size)
            values = np.unique(outcomes)
            if values.size <= outcomes.size / 2:
                drawn[random.permutation(outcomes.size)[: values.size]] = values
        if outcomes.dtype.kind not in "if" or drawn.sum() != outcomes.sum():
            return {dataset.spec.outcome: drawn.tolist()}
