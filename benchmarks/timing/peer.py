"""otter-grader, set up to grade the same exercises by sampling every model, with no container."""

import json
import shlex
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

from benchmarks.timing.stopwatch import Timing, measure
from grader.course.course import Course
from grader.rubric import Waic, WaicOrder

_TEST = """from otter.test_files import test_case

OK_FORMAT = False
name = "{exercise}_{model}"


@test_case(points=1)
def test_fit():
    import sys

    sys.path += [{library!r}, "answers"]
    import peer_checks

    peer_checks.check("{exercise}", "{model}")
"""


def install(folder: Path) -> Path:
    """In an environment of its own, with the versions of the libraries that we use."""
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    pins = [f"{name}=={version(name)}" for name in ("pymc", "nutpie", "numba")]
    subprocess.run(
        [folder / "bin" / "pip", "install", "--quiet", "otter-grader", "ipykernel", *pins], check=True
    )
    return folder


class Peer:
    def __init__(self, environment: Path, course: Course, ids: list[str], folder: Path) -> None:
        self._bin, self._course, self._folder = environment / "bin", course, folder
        folder.mkdir()
        shutil.copy(Path(__file__).with_name("peer_checks.py"), folder)
        (folder / "plan.json").write_text(json.dumps({name: self._plan(name) for name in ids}))

    def _plan(self, exercise_id: str) -> dict:
        task, models = self._course.task(exercise_id), {}
        rubric = task.exercise.rubric
        if task.data:
            (self._folder / f"{task.data.name}.csv").write_text(task.data.csv, encoding="utf-8")
        for name, key in task.expected_values.models.items():
            fit = task.fits[key.references[0].fit]
            quantities = {
                parameter: {
                    each: [
                        fit.parameters[parameter].statistics[each].tolist(),
                        (fit.parameters[parameter].spread / 2).tolist(),
                    ]
                    for each in statistics
                }
                for parameter, statistics in rubric.graded_statistics(name).items()
            }
            by_waic = any(
                (isinstance(c, Waic) and c.model == name) or (isinstance(c, WaicOrder) and name in c.models)
                for c in rubric.checks
            )
            models[name] = {
                "quantities": quantities,
                "waic": fit.waic["row"].pointwise.waic if by_waic else None,
            }
        return {"stem": task.exercise.stem, "data": rubric.data, "models": models}

    def grade(self, students: list[Path], ids: list[str], cores: int, limit: float | None) -> Timing:
        """As many at once as there are cores, which they share. Its compile caches stay for the next call."""
        run = self._folder / f"run{len(list(self._folder.glob('run*')))}"
        (run / "tests").mkdir(parents=True)
        models = [(name, model.name) for name in ids for model in self._course.exercise(name).rubric.models]
        for exercise, model in models:
            text = _TEST.format(exercise=exercise, model=model, library=str(self._folder))
            (run / "tests" / f"{exercise}_{model}.py").write_text(text)
        (run / "otter_config.json").write_text('{"zips": false}')
        subprocess.run([self._bin / "otter", "generate"], cwd=run, check=True, capture_output=True)
        commands = []
        for number, student in enumerate(students):
            with zipfile.ZipFile(run / f"{number}.zip", "w") as archive:
                archive.writestr("main.py", "pass\n")
                for path in student.glob("*.py"):
                    archive.write(path, f"answers/{path.name}")
            (run / str(number)).mkdir()
            commands.append([self._bin / "otter", "run", f"{number}.zip", "--no-logo", "-o", number])
        lanes = min(cores, len(students))
        queues = [
            " && ".join(shlex.join(map(str, each)) for each in commands[at::lanes]) for at in range(lanes)
        ]
        environment = {
            "PATH": f"{self._bin}:/usr/bin:/bin",
            "PEER_CORES": str(cores // lanes),
            "PEER_LOG": str(run / "log"),
            "PYTENSOR_FLAGS": f"base_compiledir={self._folder / 'pytensor'}",
            "NUMBA_CACHE_DIR": str(self._folder / "numba"),
            "OPENBLAS_NUM_THREADS": "1",
        }
        timing = measure(
            *(["sh", "-c", queue] for queue in queues), environment=environment, cwd=run, limit=limit
        )
        (run / "log").touch()
        sampled = len((run / "log").read_text().splitlines())
        print(f"  (the peer sampled {sampled} of {len(models) * len(students)} models)", flush=True)
        return timing
