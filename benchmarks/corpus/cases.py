"""The corpus: each case is one model, written into an otherwise right answer to its exercise."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import cycle, islice
from random import Random

from benchmarks.corpus.mutants import Mutant, mutants
from benchmarks.corpus.specs import PRED, SMALL, SPECS, Parameter, Spec, varying
from benchmarks.corpus.writer import IMPORTS, write
from grader.course.course import Course
from grader.submission.files import SourceFile


@dataclass(frozen=True)
class Case:
    spec: Spec
    source: str
    mutant: Mutant | None = None


def right_forms(count: int, seed: int) -> list[Case]:
    """Every model in turn."""
    random = Random(seed)
    specs = islice(cycle(random.sample(SPECS, len(SPECS))), count)
    return [
        Case(spec, write(recoded(spec, random) if spec.open and random.random() < 0.5 else spec, random))
        for spec in specs
    ]


def wrong_forms(count: int, seed: int) -> list[Case]:
    """A mutant of every model first. Then every kind of mistake in turn, while it has mutants left."""
    random, by_kind, chosen = Random(seed), defaultdict(list), []
    for spec in random.sample(SPECS, len(SPECS)):
        first, *others = random.sample(found := list(mutants(spec)), len(found))
        chosen.append(first)
        for mutant in others:
            by_kind[mutant.kind].insert(random.randint(0, len(by_kind[mutant.kind])), mutant)
    while len(chosen) < count and any(by_kind.values()):
        chosen += [kind.pop() for kind in by_kind.values() if kind]
    return [
        Case(mutant.spec, write(mutant.spec, random, rename=mutant.kind != "swap"), mutant)
        for mutant in chosen[:count]
    ]


def recoded(spec: Spec, random: Random) -> Spec:
    """An open model with other sensible priors, and its predictors coded in another way."""
    sd, coding = (
        random.choice([1, 1.25, 2, 2.5]),
        random.choice(["indicator", "contrast", "index", "varying"]),
    )
    columns = {PRED: "data['pred']", SMALL: "data['size']"}
    parameters: list[Parameter] = []
    for parameter in spec.parameters:
        labels = columns.get(parameter.predictor, "(data['pred'] + data['size'])")
        if not parameter.predictor:
            parameters.append(
                replace(parameter, scale=max(sd, 1.25)) if parameter.name == "a_bar" else parameter
            )
        elif coding == "varying":
            parameters += varying(parameter.name, parameter.name.removeprefix("b_"), labels)
        elif coding == "index":
            parameters.append(Parameter(parameter.name, "Normal", 0, sd, labels))
        else:
            predictor = parameter.predictor if coding == "indicator" else f"({parameter.predictor} - 0.5)"
            parameters.append(replace(parameter, scale=sd, predictor=predictor))
    return replace(spec, parameters=tuple(parameters))


def answer_files(course: Course, exercise_id: str, sources: list[str]) -> list[SourceFile]:
    """The solution, with these functions in place of its own, and the solutions that it imports."""
    files = [
        SourceFile(path=name, text=(course.solutions / name).read_text(encoding="utf-8"))
        for name in course.exercise(exercise_id).sources
        if "/" not in name
    ]
    own = next(file for file in files if file.path == f"{course.exercise(exercise_id).stem}.py")
    own.text = "\n\n".join([own.text, IMPORTS, *sources])
    return files
