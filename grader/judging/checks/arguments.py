"""The arguments of one call of an analysis, from the rubric and the case's seed."""

import numpy as np

from grader.course import checks
from grader.course.key import Case, Exam
from grader.sandbox import messages

_CHAINS = 2
REPEATS = 24  # calls of a student's random analysis


def is_random(check: checks.Analysis) -> bool:
    return any(isinstance(argument, checks.Rng) for argument in check.arguments)


def call(check: checks.Analysis, case: Case, exam: Exam, repeats: int = REPEATS) -> messages.CallFunction:
    random = np.random.RandomState(case.seed)  # its stream is frozen, unlike a Generator's
    arguments = [_argument(argument, case, exam, random) for argument in check.arguments]
    if case.altered and len(arguments) == 1 and isinstance(arguments[0], messages.Frame):
        arguments[0].shuffle = case.seed  # the answer may not depend on the outcomes at all
    return messages.CallFunction(
        name=check.function,
        arguments=arguments,
        times=repeats if is_random(check) else 1,
        own_work=check.own_work,
    )


def _argument(
    argument: checks.Argument, case: Case, exam: Exam, random: np.random.RandomState
) -> messages.Argument:
    def subset(count: int) -> np.ndarray:
        return random.permutation(count)[: count * 3 // 4 // _CHAINS * _CHAINS]

    def factor() -> float:
        return random.choice([random.uniform(0.45, 0.7), random.uniform(1.4, 1.8)]) if case.altered else 1.0

    def matrix(name: str) -> np.ndarray:
        values = exam.fits[exam.sheet.given[name].fit].log_likelihood
        assert values is not None
        return values[subset(len(values))].astype(float) * factor()

    match argument:
        case checks.Fit(model=name):
            given = exam.sheet.given[name]
            parameters = exam.fits[given.fit].parameters
            rows = subset(len(parameters[given.blocks[0].name].draws))
            values = {
                block.name: parameters[block.name]
                .draws[rows]
                .astype(float)
                .reshape(_CHAINS, -1, *block.shape)
                * (1 if block.support == "bounded" else factor())
                for block in given.blocks
            }
            return messages.Draws(values=values, coords={block.name: block.coords for block in given.blocks})
        case checks.LogLikelihood(models=names):
            return messages.Matrices(
                values=matrix(names) if isinstance(names, str) else {n: matrix(n) for n in names}
            )
        case checks.Data(name=name):
            own = name in ("", exam.exercise.rubric.data)
            replaced = exam.sheet.redrawn if own and case.altered else {}
            return messages.Frame(name=name or exam.exercise.rubric.data, replaced=replaced)
        case checks.Between(low=low, high=high):
            # The two cases take opposite halves of the range, so that one answer cannot serve both.
            share = random.uniform(0.6, 1) if case.altered else random.uniform(0, 0.4)
            whole = isinstance(low, int) and isinstance(high, int)
            return messages.Plain(
                value=int(low + share * (high + 1 - low)) if whole else low + share * (high - low)
            )
        case checks.Value(value=value):
            return messages.Plain(value=value)
        case checks.Rng():
            return messages.Generator(seed=int(random.randint(2**31 - 1)))
