"""Seeded random terms, played through the commands and compared with a simple model of the rule."""

import csv
import io
import os
import random
import re
import zipfile
from contextlib import suppress

import pytest

STUDENTS = [1, 2, 3]
EXERCISES = ["W1", "H1"]
SETTINGS = """\
due = 2027-02-10T12:00:00
timezone = "UTC"
[late]
percent_per_day = 10
applied_by = "tadpole"
[points]
"""
DUE_DAY = 10


class Killed(BaseException):
    pass


class Model:
    """What the marks should be, from all that the folder has been told."""

    def __init__(self):
        self.points = dict.fromkeys(EXERCISES, 10)
        self.attempts = {student: {} for student in STUDENTS}  # day -> exercise -> marks, or None if damaged
        self.overrides = {}  # (student, exercise) -> (share, the work that it was given on)

    def work(self, student, exercise, until=99):
        """The latest readable answer, and the day of any damaged one since."""
        attempts = [(day, files) for day, files in sorted(self.attempts[student].items()) if day <= until]
        read = [(day, files[exercise]) for day, files in attempts if files.get(exercise) is not None]
        latest = read[-1] if read else (0, 0)
        # Until one file has been read, nothing shows that the w1 of a name is not the number of a week.
        by_exercise = any(marks is not None for _, files in attempts for marks in files.values())
        damaged = [(day, name) for day, files in attempts for name in files if files[name] is None]
        return latest, [
            each for each in damaged if each[0] >= latest[0] and (each[1] == exercise or not by_exercise)
        ]

    def share(self, student, exercise):
        """None while it is pending."""

        def kept(day):
            return 1 - 0.1 * max(0, day - DUE_DAY)

        days = sorted(self.attempts[student])
        if override := self.overrides.get((student, exercise)):
            work = self.work(student, exercise)
            first = next(day for day in days if self.work(student, exercise, day) == work)
            return override[0] * kept(first) if override[1] == work else None
        options = []
        for day in [day for day in days if day >= DUE_DAY or not any(day < d <= DUE_DAY for d in days)]:
            (_, marks), damaged = self.work(student, exercise, day)
            options.append((round((10 if damaged else marks) * kept(day), 6), bool(damaged) and marks < 10))
        best, doubtful = max(options, key=lambda option: option[0])
        return None if doubtful else best / 10

    def is_stale(self, student):
        return any(
            who == student and work != self.work(who, name)
            for (who, name), (_, work) in self.overrides.items()
        )

    def marks(self):
        shares = {s: [self.share(s, name) for name in EXERCISES] for s in STUDENTS if self.attempts[s]}
        return {
            student: 20
            * sum(map(float.__mul__, own, map(float, self.points.values())))
            / sum(self.points.values())
            for student, own in shares.items()
            if None not in own
        }


class Term:
    def __init__(self, desk, seed, monkeypatch):
        self.desk, self.rng, self.patch, self.model = desk, random.Random(seed), monkeypatch, Model()
        self.handed_in = {
            student: {
                day: {
                    name: self.rng.choice([None, *range(11)])
                    for name in self.rng.sample(EXERCISES, self.rng.randint(1, 2))
                }
                for day in self.rng.sample(range(7, 15), 3)
            }
            for student in STUDENTS
        }
        self.set_points()
        self.download()

    def set_points(self):
        self.desk.set(
            SETTINGS + "".join(f"{name} = {n}\n" for name, n in self.model.points.items()), EXERCISES
        )

    def download(self):
        files = {}
        for student in self.rng.sample(STUDENTS, self.rng.randint(1, 3)):
            day = self.rng.choice(list(self.handed_in[student]))
            self.model.attempts[student][day] = self.handed_in[student][day]
            for name, marks in self.handed_in[student][day].items():
                prefix = f"HW_s{student:02}_attempt_2027-02-{day:02}-11-00-00_{name.lower()}"
                if marks is None:
                    files[f"{prefix}.ipynb"] = "{"
                else:
                    files[f"{prefix}.py"] = self.desk.answer(marks, name, f"text-of-{student} day {day}")
        self.desk.zip("download.zip", files)
        self.run()

    def run(self):
        self.perhaps_killed(
            lambda: self.desk.run("--gradebook", self.desk.export(STUDENTS, 20), source="download.zip")
        )

    def perhaps_killed(self, command):
        """A kill at any write leaves the old upload or none, and the same command carries on."""
        if self.rng.random() < 0.4:
            upload = self.desk.out / "upload.csv"
            writes, fsync = iter(range(self.rng.randrange(14))), os.fsync

            def dying(descriptor):
                if next(writes, None) is None:
                    raise Killed
                fsync(descriptor)

            before = self.desk.uploaded() if upload.exists() else None
            with self.patch.context() as patch, suppress(Killed):
                patch.setattr(os, "fsync", dying)
                command()
            if upload.exists() and self.desk.uploaded() != before:
                self.check()
        command()

    def override(self):
        student = self.rng.choice([student for student in STUDENTS if self.model.attempts[student]])
        name, share = self.rng.choice(EXERCISES), self.rng.randrange(11) / 10
        score, comment = f"{share * self.model.points[name]:g}", f"text-of-{student}, {self.rng.random()}"
        self.model.overrides[student, name] = share, self.model.work(student, name)
        if self.rng.random() < 0.5:
            self.perhaps_killed(lambda: self.desk.override(f"s{student:02}", name, score, comment=comment))
        else:
            self.rewrite_rows(
                student,
                name,
                {"student": f"s{student:02}", "exercise": name, "score": score, "comment": comment},
            )

    def delete_row(self):
        if self.model.overrides:
            student, name = self.rng.choice(sorted(self.model.overrides))
            del self.model.overrides[student, name]
            self.rewrite_rows(student, name)

    def rewrite_rows(self, student, name, *new):
        rows = [
            row
            for row in self.desk.table("overrides.csv")
            if (row["student"], row["exercise"]) != (f"s{student:02}", name)
        ]
        text = io.StringIO()
        writer = csv.DictWriter(text, ["student", "exercise", "check", "score", "comment", "out_of"])
        writer.writeheader()
        writer.writerows([*rows, *new])
        self.desk.write("out/overrides.csv", text.getvalue())
        self.run()

    def reweight(self):
        self.model.points = {name: self.rng.choice([5, 10, 30]) for name in EXERCISES}
        self.set_points()
        self.run()

    def damage(self):
        """The history and the copies of the work are the records themselves, which other tests damage."""
        kept = ("overrides.csv", "decisions.jsonl", ".work.json")
        path = self.rng.choice(sorted(path for path in self.desk.contents() if path.name not in kept))
        path.write_bytes(path.read_bytes()[: self.rng.randrange(40)])
        self.run()

    def check(self):
        expected, uploaded = self.model.marks(), self.desk.uploaded()
        for student in STUDENTS:
            # An override on changed work may stand if the grader now gives the same, or else is pending.
            if not self.model.is_stale(student):
                assert uploaded.get(student) == pytest.approx(expected.get(student), abs=0.03), student
            elif student in uploaded:
                stale = [a for a in self.desk.result(f"s{student:02}")["adjustments"] if a["stale"]]
                assert all(each["score"] == each["automatic_score"] for each in stale)
        with zipfile.ZipFile(self.desk.out / "reports.zip") as reports:
            for name in reports.namelist():
                report, result = reports.read(name).decode(), self.desk.result(name[:3])
                assert set(re.findall(r"text-of-(\d)", report)) <= {name[2]}
                assert f"<b>{result['score']:g}</b> / {result['max_score']:g}" in report


@pytest.mark.parametrize("seed", range(int(os.environ.get("TADPOLE_TERMS", 12))))
def test_no_uploaded_mark_differs_from_the_rule(desk, scripted, monkeypatch, seed):
    term = Term(desk, seed, monkeypatch)
    steps = [term.download, term.override, term.reweight] * 3 + [term.delete_row] + [term.damage] * 2
    for step in term.rng.sample(steps, len(steps)):
        step()
        term.check()
