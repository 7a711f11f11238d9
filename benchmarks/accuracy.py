"""How often the grader is wrong, beside the usual method: a posterior mean within a fixed tolerance."""

import argparse
import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.corpus.cases import Case, right_forms, wrong_forms
from benchmarks.corpus.judge import Bench
from benchmarks.corpus.sampled_way import sampled_way
from grader.authoring.class_tasks import class_tasks
from grader.course.course import Course
from grader.judging.student_target import student_target
from grader.sampling.jobs import SamplerSettings
from grader.sandbox.launcher import Launcher

TOLERANCES = (0.01, 0.05)
USUAL_SAMPLING = SamplerSettings(chains=2, tune=300, draws=2000, target_accept=0.8, seed=1, seconds=120)


def usual_gap(bench: Bench, case: Case) -> float:
    """The largest gap between a posterior mean and the key's, over what the rubric grades.

    The usual method is lent our matching of names and clusters, without which it would do worse.
    """
    with bench.answer(case) as answer:
        if answer.finding is None:
            return np.inf
        target = student_target(answer.finding, answer.spec, answer.task)
        scalars = [name for name, steps in target.parameters.items() if steps.size == 1]
        names = [name for name in target.graded if name in scalars] or scalars or list(target.parameters)
        target.graded, target.rows = {}, {}
        fit = target.sample(USUAL_SAMPLING).fit if len(target.starts()) else None
        if fit is None or not names:
            return np.inf
        means = (
            [each.parameters[name].statistics["mean"] for name in names]
            for each in (fit, answer.solution_fit)
        )
        return float(np.abs(np.subtract(*map(np.concatenate, means))).max())


def corpus(bench: Bench, pool: ThreadPoolExecutor, count: int, seed: int, usual: bool) -> None:
    right, wrong = right_forms(count, seed), wrong_forms(count, seed)
    ours_right, ours_wrong = list(pool.map(bench.judge, right)), list(pool.map(bench.judge, wrong))
    for case, judged in zip(right + wrong, ours_right + ours_wrong, strict=True):
        exact_but_sampled = not case.mutant and judged.sampled and not case.spec.open
        if (
            (judged.accepted or not judged.pinned)
            if case.mutant
            else (not judged.accepted or exact_but_sampled)
        ):
            print(f"\n{case.spec.exercise} {case.mutant and case.mutant.terms}: {judged}\n{case.source}")
    print(
        f"\n{len(right)} right forms; sampled: {sum(j.sampled for j in ours_right)}, of open models: "
        f"{sum(j.sampled and c.spec.open for c, j in zip(right, ours_right, strict=True))}"
    )
    print(f"{len(wrong)} wrong models: {dict(Counter(case.mutant.kind for case in wrong))}")
    print(
        f"pinned to the right term: {sum(j.pinned for j in ours_wrong)}; undecided: "
        f"{sum(j.verdict == 'undecided' for j in ours_wrong)}"
    )
    print("\n| Method | Right forms failed | Wrong models passed |\n|---|---|---|")
    print(
        f"| Tadpole | {sum(not j.accepted for j in ours_right)} | {sum(j.accepted for j in ours_wrong)} |",
        flush=True,
    )
    if usual:
        gaps = [
            np.array(list(pool.map(lambda case: usual_gap(bench, case), cases))) for cases in (right, wrong)
        ]
        for tolerance in TOLERANCES:
            print(
                f"| Mean within {tolerance} | {(~(gaps[0] <= tolerance)).sum()} "
                f"| {(gaps[1] <= tolerance).sum()} |",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--parts", nargs="+", default=["corpus", "usual", "sampled"], choices=["corpus", "usual", "sampled"]
    )
    parser.add_argument("--count", type=int, default=330, help="of right forms, and of wrong ones")
    parser.add_argument("--checks", type=int, default=3000, help="on the sampled way")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    course = Course.find()
    with Launcher(confined=False) as launcher, ThreadPoolExecutor(options.jobs) as pool:
        bench = Bench(course, class_tasks(course, course.ids, options.jobs), launcher)
        print(
            "Stand-in data in:",
            [name for name, task in bench.tasks.items() if task.data and task.data.stand_in],
        )
        if "corpus" in options.parts:
            corpus(bench, pool, options.count, options.seed, "usual" in options.parts)
        if "sampled" in options.parts:
            sampled_way(bench, pool, options.checks, options.seed)


if __name__ == "__main__":
    main()
