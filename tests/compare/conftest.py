"""The comparison is tested on models that are traced here, with no sandbox and no sampling."""

import io
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import pytest

from grader.compare.data_view import DataView
from grader.compare.verdicts import examine
from grader.submission.files import Location
from grader.tracing.lines import recording_lines
from grader.tracing.models import trace

IMPORTS = "import numpy as np, pandas as pd, pymc as pm, pytensor.tensor as pt; "


@dataclass
class Examined:
    verdict: str
    differences: list
    lines: list
    notes: list

    @property
    def told(self):
        return sorted((each.kind, each.variable, each.line) for each in self.differences)

    @property
    def text(self):
        return " ".join(f"{each.message} {each.hint}" for each in self.differences)


def locate(line):
    return line and Location(file=line[0], line=line[1])


def examine_source(task, source):
    """`source` defines one model, and its `def` is line 1."""
    namespace = {}
    exec(IMPORTS, namespace)
    exec(compile(source, "answer.py", "exec"), namespace)
    spec = next(each for each in task.exercise.rubric.models if each.name in namespace)
    data = pd.read_csv(io.StringIO(task.data.csv)) if task.data else pd.DataFrame()
    models = []
    for replaced in ({}, task.expected_values.redrawn)[: 1 + bool(task.data)]:
        with recording_lines(["answer.py"]):
            model = namespace[spec.name](data.assign(**replaced))
        models.append(trace(model))
    with np.errstate(all="ignore"):
        key = task.expected_values.models[spec.name]
        finding = examine(models[0], models[1] if task.data else None, spec, key, DataView(task.data))
        differences = [each.located(locate) for each in finding.differences]
        return Examined(
            finding.verdict, differences, finding.lines(finding.differences, locate), finding.notes
        )


@pytest.fixture(scope="session")
def examine_with():
    return examine_source


@pytest.fixture(scope="session")
def examined(builtin_course):
    task = cache(builtin_course.task)
    return lambda exercise_id, source: examine_source(task(exercise_id), source)
