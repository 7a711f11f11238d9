"""Finds the lines of the student's code at which the parts of a likelihood are written."""

from dataclasses import dataclass
from functools import cached_property

from grader.compare.aligned import AlignedModel, ModelParameter
from grader.compare.likelihood import Likelihood
from grader.compare.predictor import Design
from grader.model.tape import Op
from grader.model.traced import SourceLine


@dataclass
class SourceLines:
    model: AlignedModel
    likelihood: Likelihood
    design: Design | None

    @property
    def _last_step(self) -> int:
        return int(self.design.predictor.argument.steps.max()) if self.design else 0

    @property
    def of_link(self) -> SourceLine | None:
        """Gives the line where the argument is computed from the linear model."""
        if self.design is None or self.design.link == "identity" or self.likelihood.recoded:
            return self.likelihood.line
        return self.model.candidate.model.line_of(self._last_step) or self.likelihood.line

    def of_term(self, parameter: ModelParameter) -> SourceLine | None:
        candidate = self.model.candidate
        free = candidate.named.get(self.model.free_variable(parameter).name)
        used_at = candidate.variables[parameter.binding.variables[0]].used_at or (free and free.used_at)
        return used_at or self.of_linear_model

    @cached_property
    def of_linear_model(self) -> SourceLine | None:
        """Gives the line where the terms of the linear model meet."""
        variables, design = self.model.candidate.variables, self.design
        names = [
            name
            for each in self.model.parameters
            if design and each.key in design.keys and not design.is_cutpoints(each)
            for name in (each.binding.variables[0], self.model.free_variable(each).name)
        ]
        lines = [variables[name].used_at for name in names if name in variables]
        last_sum = self._of_last_sum()
        # PyMC may copy the linear model into a CustomDist's density, and the copy has that line.
        if not (self.likelihood.by_hand and last_sum == self.likelihood.line and any(lines)):
            lines.append(last_sum)
        return max(filter(None, lines), default=self.of_link)

    def _of_last_sum(self) -> SourceLine | None:
        """Goes back from the argument, through the inverse link, to an addition of two terms."""
        tape, step, keys = self.likelihood.tape, self._last_step, self.design.keys if self.design else set()
        parents = {parent for each in self.model.stated.values() for parent in each.parents}
        # These are no terms, though they may be added on the way, as in `scale / (scale + rate)`.
        others = {int(each.steps[0]) for each in self.model.parameters if each.key not in keys | parents}
        while tape.codes[step] > Op.CONSTANT:
            varying = {int(each) for each in tape.operands[step] if tape.codes[each] != Op.CONSTANT} - others
            if (tape.codes[step] == Op.ADD and len(varying) > 1) or not varying:
                return self.model.candidate.model.line_of(step)
            step = max(varying)
        return None
