"""Times what no grader of models can avoid: importing PyMC, and running the students' own model functions.

Each function is run twice, as Tadpole runs it, but with no sandbox, no tracing and no marking.

Usage: python -m benchmarks.timing.floor SUBMISSIONS IDS
"""

import gc
import importlib
import runpy
import sys
import time
from pathlib import Path


def main(submissions: str, ids: str) -> None:
    gc.disable()
    importlib.import_module("pymc")
    importing, building, count = time.process_time(), 0.0, 0
    from grader.course.course import Course
    from grader.toolkit import load

    course = Course.find()
    for student in sorted(Path(submissions).iterdir()):
        sys.path.insert(0, str(student))  # an answer may import another
        for exercise in map(course.exercise, ids.split(",")):
            answers = runpy.run_path(str(student / f"{exercise.stem}.py"))
            for model in 2 * list(exercise.rubric.models):
                data = load(exercise.rubric.data) if exercise.rubric.data else None
                start = time.process_time()
                answers[model.name](data)
                building, count = building + time.process_time() - start, count + 1
        gc.collect()
    print(f"The floor: {importing:.2f} s of CPU to import PyMC, and {building:.2f} s for {count} builds")


if __name__ == "__main__":
    main(*sys.argv[1:])
