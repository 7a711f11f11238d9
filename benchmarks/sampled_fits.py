"""Error rates of checks on sampled fits: right models, and quantities off by twice their tolerance."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from random import Random

from grader.course.key import GradingTask
from grader.judging.exercise import grade_exercise
from grader.rubric import Quantity
from harness.answers import answer_files
from harness.corpus.judge import Bench
from harness.corpus.specs import SPECS
from harness.corpus.writer import write

FIT_CHECKS = ("quantity", "trend", "waic", "waic_order")
SLOW = ("H2", "H3", "H4", "W7")  # in every fourth pass only


def with_shifted_targets(task: GradingTask, random: Random) -> GradingTask:
    """The checks on fits alone, with each quantity's target moved by twice its tolerance.

    To the check, that is a model whose quantity is off by so much.
    """
    task = task.model_copy(deep=True)
    checks = [check for check in task.exercise.rubric.checks if isinstance(check, Quantity)]
    for check in checks:
        posterior = task.fits[task.expected_values.models[check.model].references[0].fit].parameters[
            check.parameter
        ]
        element, statistic = random.randrange(posterior.spread.size), random.choice(check.statistics)
        tolerance = check.within or check.spreads * posterior.spread[element]
        posterior.statistics[statistic][element] += random.choice([-2, 2]) * tolerance
    return _with_checks(task, checks)


def _with_checks(task: GradingTask, checks: list) -> GradingTask:
    rubric = replace(task.exercise.rubric, checks=checks, plots=())
    return task.model_copy(update={"exercise": task.exercise.model_copy(update={"rubric": rubric})})


def _runs(bench: Bench, wanted: int, seed: int):
    random, total = Random(seed), 0
    for lap in count():
        for name, task in bench.tasks.items():
            checks = [check for check in task.exercise.rubric.checks if check.kind in FIT_CHECKS]
            # M6 is by quadrature, so it has no chance in it.
            if not checks or name == "M6" or (name in SLOW and lap % 4):
                continue
            specs = [spec for spec in SPECS if spec.exercise == name]
            if lap % 2:
                specs = [spec if spec.form else replace(spec, form="centred") for spec in specs]
            files = answer_files(bench.course, name, [write(spec, random)[0] for spec in specs])
            yield "right", _with_checks(task, checks), files, random.randrange(10**6)
            if lap % 6 < 2 and any(isinstance(check, Quantity) for check in checks) and name not in SLOW:
                yield "off", with_shifted_targets(task, random), files, random.randrange(10**6)
            total += len(checks)
        if total >= wanted:
            return


def sampled_fits(bench: Bench, pool: ThreadPoolExecutor, checks: int, seed: int) -> None:
    def grade(run):
        kind, task, files, sampler_seed = run
        return kind, grade_exercise(task, files, bench.launcher, "always", sampler_seed)

    outcomes, by_exercise = {"right": Counter(), "off": Counter()}, Counter()
    for kind, result in pool.map(grade, _runs(bench, checks, seed)):
        by_exercise[result.id] += len(result.checks) * (kind == "right")
        for check in result.checks:
            outcomes[kind][check.outcome] += 1
            if check.outcome != ("passed" if kind == "right" else "failed"):
                print(kind, result.id, check.name, check.outcome, check.message, *result.flags, flush=True)
    print("\nChecks of right models, by exercise:", dict(by_exercise))
    print("\n| Sampled | Checks | Passed | Failed | Undecided |\n|---|---|---|---|---|")
    for kind, label in (("right", "Right models"), ("off", "Off by twice the tolerance")):
        found = outcomes[kind]
        print(f"| {label} | {found.total()} | {found['passed']} | {found['failed']} | {found['pending']} |")
