"""Answers in prose, and figures, which a person marks."""

from __future__ import annotations

import base64
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from grader.checks.arguments import ArgumentSpec, argument_values, datasets_in, fits_in
from grader.checks.base import QuestionCheck, Use, part
from grader.checks.cases import Case
from grader.checks.marks import CheckContext, Mark, WrittenAnswer, failed_to_run
from grader.sandbox.messages import MAX_FIGURE_SIDE, MAX_PROSE, DrawFigure, Failure, ReadProse
from grader.submission.files import Location

if TYPE_CHECKING:
    from grader.course.datasets import Dataset
    from grader.course.rubric import Rubric

MAX_PNG_BYTES = 300_000
_LEAST_WORDS = 4  # a Markdown cell with fewer is a name, a date or a label


@part
class Written(QuestionCheck):
    """A question that a person marks. The variable `name` holds the answer as text.

    With `figure=True`, `name` is a function that draws with Matplotlib, and is called with `arguments`.
    """

    guide: str  # for whoever marks it; only the private key holds it
    figure: bool = False
    arguments: tuple[ArgumentSpec, ...] = ()
    kind: Literal["written"] = "written"

    def prompt(self) -> list[str]:
        how = (
            "Draw it with Matplotlib, and return the figure." if self.figure else "Write between the quotes."
        )
        return [self.question, f"{how} A person marks this."]

    def blank(self) -> str:
        return "" if self.figure else f'{self.name} = r"""\n\n"""'  # raw, so that LaTeX survives

    def given_fits(self) -> list[Use]:
        return fits_in(self.arguments)

    def datasets(self) -> list[str]:
        return datasets_in(self.arguments)

    def rubric_errors(self, rubric: Rubric, data: Dataset | None) -> Iterator[str]:
        if not self.guide.strip():
            yield f"Written {self.name!r} needs a marking guide."
        if self.arguments and not self.figure:
            yield f"Written {self.name!r} has arguments, which only a figure takes. Add figure=True."

    def public(self) -> Self:
        return replace(self, guide="")

    def mark(self, context: CheckContext) -> Mark:
        if self.figure:
            arguments = argument_values(self.arguments, Case(altered=False, seed=0), context.task)
            reply = context.conversation.ask(DrawFigure(name=self.name, arguments=arguments))
            answer = WrittenAnswer(png=_png(reply.pixels))
        else:
            reply = context.conversation.ask(ReadProse(name=self.name))
            answer = WrittenAnswer(text=reply.prose.strip())
            empty = reply.failure.kind == "missing" if reply.failure else not answer.text
            if empty and (prose := self._markdown_text(context)):
                return self._in_markdown(prose, reply.location)
        if reply.failure or not (answer.text or answer.png):
            blank = f"{self.name} draws nothing." if self.figure else f"{self.name} is not answered yet."
            return failed_to_run(reply.failure or Failure(kind="missing", message=blank), reply.location)
        if not self.guide:  # a student's own check, on the public key
            return Mark("deferred", "Answered, marked later.", written=answer, location=reply.location)
        return Mark("pending", "Waiting to be marked by hand.", written=answer, location=reply.location)

    def _markdown_text(self, context: CheckContext) -> str:
        """Gives what the student wrote in Markdown cells, but for the statement, headings and question."""
        program = context.conversation.program
        ids = "|".join(map(re.escape, {context.task.exercise.id, *context.task.catalogue}))
        statement = re.compile(rf"# ({ids}): ")
        found = []
        for cell in (cell for file in (program.main, *program.siblings) for cell in file.prose):
            text = re.sub(r"(?m)^#+ .*", "", cell).replace(self.question, "").strip()
            if not statement.match(cell) and len(text.split()) >= _LEAST_WORDS:
                found.append(text)
        return "\n\n".join(found)[-MAX_PROSE:]

    def _in_markdown(self, prose: str, location: Location | None) -> Mark:
        """Marks an empty answer beside Markdown text. Only a person can tell whether that text answers it."""
        if self.guide:
            message = f"{self.name} is empty, so the text of the Markdown cells is shown in its place."
            return Mark("pending", message, written=WrittenAnswer(text=prose), location=location)
        hint = "If your answer is in a Markdown cell, move it between the quotes."
        return failed_to_run(Failure(kind="missing", message=f"{self.name} is empty.", hint=hint), location)


def _png(pixels: np.ndarray | None) -> str:
    """Encodes the image outside the sandbox, so that no file of a student's making reaches a browser."""
    from PIL import Image

    if pixels is None or pixels.dtype != np.uint8 or pixels.shape[2:] != (3,) or not pixels.size:
        return ""
    image = Image.fromarray(pixels[:MAX_FIGURE_SIDE, :MAX_FIGURE_SIDE])
    while True:
        file = io.BytesIO()
        image.save(file, "PNG")
        if file.tell() <= MAX_PNG_BYTES:
            return base64.b64encode(file.getvalue()).decode()
        image = image.resize((image.width * 3 // 4 or 1, image.height * 3 // 4 or 1))
