"""Carries out the grader's requests on a student's file."""

import io
import random
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
import pytensor

from grader.sandbox.inside import analyses
from grader.sandbox.inside.clock import OutOfTime, time_limit
from grader.sandbox.inside.failures import describe
from grader.sandbox.inside.loader import NotDefined, Workspace
from grader.sandbox.messages import BuildModel, CallFunction, Failure, Frame, Program, Reply, Request
from grader.tracing.elementwise import Unsupported
from grader.tracing.graphs import StrayRandomness
from grader.tracing.lines import recording_lines
from grader.tracing.models import Broadcast, Unusable, trace
from grader.tracing.recorder import TooLarge


def warm_up() -> None:
    """Pays once, before the fork, for what PyMC and pydantic set up on first use."""
    warnings.simplefilter("ignore")
    pytensor.config.traceback__limit = 0  # it would record a stack for every variable
    outcomes = pd.read_csv(io.StringIO("y\n0\n1\n"))["y"]
    with pm.Model(coords={"row": [0, 1]}) as model:
        effect = pm.Normal("effect", 0, pm.Exponential("scale", 1), dims="row")
        pm.Binomial("y", n=1, logit_p=effect[np.arange(2)], observed=outcomes)
    Reply(model=trace(model)).model_dump_json()
    Request.model_rebuild()
    Program.model_rebuild()


class Session:
    _opened = False

    def handle(self, message: bytes) -> bytes:
        if not self._opened:
            self._open(Program.model_validate_json(message))
            return b""
        request = Request.model_validate_json(message)
        task = request.task
        # Code that draws from the global generators still gets the same marks twice.
        random.seed(0)
        np.random.seed(0)
        try:
            with time_limit(request.seconds):
                with self._recording_lines():
                    answer = self._workspace.load(task.name)
                if isinstance(task, BuildModel):
                    reply = self._build(answer, task)
                elif isinstance(task, CallFunction):
                    reply = self._call(answer, task)
                else:
                    reply = Reply(text=analyses.as_choice(answer))
        except BaseException as error:  # sys.exit() too
            reply = self._failed(error, task.name)
        reply.location = reply.location or self._workspace.location(task.name)
        return reply.model_dump_json().encode()

    def _open(self, program: Program) -> None:
        self._opened = True
        self._workspace = Workspace(program.main, program.siblings)
        self._texts = {dataset.name: dataset.csv for dataset in program.datasets}
        self._derived = {dataset.name: dataset.spec.derived for dataset in program.datasets}
        self._frames: dict[str, pd.DataFrame] = {}
        # The layout of a handout, for top-level code that loads the data as the student did.
        Path("data").mkdir()
        Path("course.toml").touch()
        Path("data/datasets.toml").write_text(
            "".join(f'["{name}"]\n' for name in self._texts), encoding="utf-8"
        )
        for name, text in self._texts.items():
            Path("data", f"{name}.csv").write_text(text, encoding="utf-8")

    def _recording_lines(self) -> AbstractContextManager[None]:
        return recording_lines([file.path for file in self._workspace.files])

    def _frame(self, frame: Frame) -> pd.DataFrame:
        if frame.name is None:
            return pd.DataFrame()
        if frame.name not in self._frames:
            self._frames[frame.name] = pd.read_csv(io.StringIO(self._texts[frame.name]))
        data = self._frames[frame.name].copy()
        for name, values in frame.replaced.items():
            data[name] = values
        for name, formula in self._derived[frame.name].items() if frame.replaced else ():
            data[name] = data.eval(formula).astype(data[name].dtype)
        return (
            data
            if frame.shuffle is None
            else data.sample(frac=1, random_state=frame.shuffle, ignore_index=True)
        )

    def _build(self, builder: Callable[..., Any], task: BuildModel) -> Reply:
        with self._recording_lines():
            model = _function(builder, task.name)(self._frame(task.frame))
        if not isinstance(model, pm.Model):
            found = "nothing" if model is None else f"a {type(model).__name__}"
            raise analyses.WrongAnswer(f"{task.name} returns {found}. It must return the pm.Model itself.")
        try:
            return Reply(model=trace(model))
        except Broadcast as error:
            failure = Failure(kind="broadcast", message=f"{error}.")
        except (Unusable, IndexError, ValueError, AssertionError) as error:
            hint = "Python counts from 0, and labels may have gaps." if isinstance(error, IndexError) else ""
            message = f"The model's density cannot be computed. {describe(error, self._workspace)[0]}"
            failure = Failure(kind="error", message=message.replace("Unusable: ", ""), hint=hint)
        except StrayRandomness:
            message = "The model uses a random variable that is not one of its own."
            failure = Failure(
                kind="error", message=message, hint="Look for `.dist(`, or for another model's variable."
            )
        except (Unsupported, TooLarge, NotImplementedError) as error:
            failure = Failure(
                kind="unsupported", message=f"The grader cannot evaluate a model with {error}."[:400]
            )
        except (Exception, OutOfTime) as error:
            if describe(error, self._workspace)[1]:  # in the student's own logp function
                raise
            failure = Failure(
                kind="unsupported", message=f"The grader could not read the model: {error!r}"[:400]
            )
        return Reply(failure=failure)

    def _call(self, function: Callable[..., Any], task: CallFunction) -> Reply:
        return Reply(outputs=analyses.call(_function(function, task.name), task, self._frame))

    def _failed(self, error: BaseException, name: str) -> Reply:
        message, location, hint = describe(error, self._workspace)
        unwritten = isinstance(error, NotDefined) or message == "This is not written yet."
        if unwritten and not isinstance(error, NotDefined):
            message = f"{name} is not written yet."
        kind = "missing" if unwritten else "timeout" if isinstance(error, OutOfTime) else "error"
        return Reply(failure=Failure(kind=kind, message=message, hint=hint), location=location)  # type: ignore[arg-type]


def _function(answer: Any, name: str) -> Callable[..., Any]:
    if not callable(answer):
        raise analyses.WrongAnswer(
            f"{name} is a {type(answer).__name__}. It must be a function, as in the stub."
        )
    return answer
