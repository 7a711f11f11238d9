"""Synthetic results, with every state that an output has to show."""

import math
import random
from datetime import UTC, datetime

from grader.reports.summary import summarise
from grader.results.exercise import CheckResult, ExerciseResult, ModelResult
from grader.results.figures import Curves, Interval, Intervals, Scatter, Series, Table
from grader.results.settling import with_holds
from grader.results.student import (
    Adjustment,
    ClassFindings,
    FileNote,
    SharedText,
    SimilarPair,
    StudentResult,
    TextRun,
)
from grader.results.totals import summed
from grader.submission.files import Location

PRIOR = "The prior of sigma_tank differs from the statement, Exponential(1). Yours is HalfNormal(1)."
PLACE = Location(file="w1_frogs.py", line=12)
# Means something to HTML, XML, Markdown, rich, a terminal and a GitHub runner.
MARKUP = "<b>x</b>\"'&amp; [bold]y[/] [/oops] **z**|\x1b[31m\x07\u202e\n::error::a,b 100%0A ##[error]c"


def check(name, outcome="passed", points=1, kind="quantity", **fields):
    passed = outcome == "passed"
    fields = {"score": points * passed, "max_score": points} | fields
    return CheckResult(name=name, kind=kind, outcome=outcome, passed=passed, **fields)


def exercise(id, checks, status="graded", title="Reed frogs", **fields):
    score, most = sum(one.score for one in checks), sum(one.max_score for one in checks)
    return ExerciseResult(
        id=id, title=title, status=status, score=score, max_score=most, checks=checks, **fields
    )


def student(*exercises, id="s01", **fields):
    result = StudentResult(student=id, score=0, max_score=0, exercises=list(exercises), **fields)
    return with_holds(summed(result))


def scatter(*series, linked=True, label="tank"):
    words = {"title": "Shrinkage", "description": "Estimates lie nearer the mean than the raw proportions."}
    return Scatter(**words, x_label=label, y_label="survival", series=list(series), linked=linked)


def curves(*series):
    words = {"title": "Posterior of sigma_tank", "description": "Your posterior over the reference's."}
    return Curves(**words, x_label="sigma_tank", series=list(series))


def intervals(*rows):
    fields = ("label", "role", "centre", "low", "high")
    drawn = [Interval(**dict(zip(fields, row, strict=True))) for row in rows]
    return Intervals(title="WAIC", description="With one standard error.", x_label="WAIC", intervals=drawn)


def series(role, y, x=None, label=None):
    return Series(label=label or role.capitalize(), role=role, x=x or list(range(1, len(y) + 1)), y=y)


def figures(points=48):
    rng = random.Random(1)
    raw = [rng.betavariate(3, 1.2) for _ in range(points)]
    grid = [0.8 + i / 50 for i in range(90)]
    return [
        scatter(
            series("data", raw),
            series("reference", [0.2 + 0.73 * y for y in raw]),
            series("student", [0.22 + 0.7 * y for y in raw]),
        ),
        curves(
            series("student", [math.exp(-(((x - 1.55) / 0.28) ** 2)) for x in grid], grid),
            series("reference", [0.9 * math.exp(-(((x - 1.62) / 0.3) ** 2)) for x in grid], grid),
        ),
        intervals(
            ("fixed_model", "student", 214.6, 210, 219.2),
            ("fixed_model", "reference", 214.9, 210.2, 219.6),
            ("multilevel_model", "student", 201.2, 194, 208.4),
            ("multilevel_model", "reference", 200.3, 193, 207.6),
        ),
        Table(title="Sampler", description="By form.", columns=["Model", "ESS"], rows=[["centred", "310"]]),
    ]


def awkward_figures():
    long = "a_label_with_no_place_to_break_" * 6
    return [
        figures(points=331)[0],
        scatter(),
        scatter(series("student", [math.nan, math.inf]), series("data", [])),
        scatter(series("student", [5, 5, math.nan, 5], label=long), label=long),
        scatter(*(series("student", [-1e12 * i, 3e12 + 1e11 * i], [1e-9, 2e-9]) for i in range(4))),
        curves(series("student", [0, 0, 0]), series("reference", [0, 1, -math.inf, 1, 0])),
        intervals((long, "student", 1, 1, 1), ("lost", "reference", math.nan, 0, math.inf)),
        Table(title=long, description=long, columns=[long] * 6, rows=[["1"] * 6]),
    ]


def wrong_prior(id="W1"):
    measured = {"value": "1.55", "target": "1.62", "tolerance": "± 0.09", "fit": "sampled"}
    fault = {"message": PRIOR, "location": PLACE, "hint": "Which prior has a rate?"}
    return exercise(
        id,
        [
            check("fixed_model is the stated model", kind="same", points=2),
            check(
                "multilevel_model is the stated model", "failed", 2, "same", mistake="half-normal", **fault
            ),
            check("Mean of sigma_tank", **measured),
            check(
                "Which tanks shrink most", kind="conclusion", value="b", explanation="Small ones say least."
            ),
        ],
        file=PLACE.file,
        models=[
            ModelResult(name="fixed_model", verdict="same", fit="reference"),
            ModelResult(name="multilevel_model", verdict="differs", fit="sampled", **fault),
        ],
        figures=figures(),
    )


def open_model():
    model = ModelResult(name="pred_model", verdict="differs", open=True, fit="sampled", message="Own coding.")
    checks = [
        check("pred_model responds to predation", kind="structure"),
        check("WAIC of pred_model", "pending", 2, message="The chains diverged."),
        check("Why sigma_tank falls", "deferred", kind="conclusion"),
    ]
    return exercise("M1", checks, title="Predation and size", models=[model], stand_in_data=True)


def unrun(id, status, message):
    outcome = "pending" if status == "grader_fault" else "failed"
    checks = [check(name, outcome, message=message) for name in ("First", "Second")]
    return exercise(id, checks, status, message=message)


def mixed():
    return student(
        wrong_prior(),
        open_model(),
        unrun("M2", "error", "SyntaxError: '(' was never closed"),
        unrun("H1", "missing", "No file answers H1."),
        unrun("H2", "grader_fault", "The sandbox did not start."),
        name="Student One",
        course="Multilevel models",
        late_penalty=0.5,
        late_note="1 day late: 10% of the marks earned is taken off.",
        submitted=datetime(2027, 2, 1, 10, tzinfo=UTC),
        notes=["The second of two attempts was graded."],
        files=[
            FileNote(path="w1_frogs.py", graded=True, note="W1"),
            FileNote(path="essay.pdf", graded=False, note="not Python"),
        ],
        adjustments=[
            Adjustment(
                exercise="W1",
                check="Mean of sigma_tank",
                score=1,
                automatic_score=0,
                comment="Near enough.",
                stale=True,
            )
        ],
        flags=["Opened a file outside its folder."],
    )


def saying(text):
    """A result with `text` wherever a student, a platform or a rubric could put it."""
    said = {"message": text, "hint": text, "location": Location(file=text, line=3)}
    failed = check(text, "failed", mistake=text, value=text, target=text, explanation=text, **said)
    drawn = [
        scatter(series("student", [1], label=text), label=text),
        intervals((text, "student", 1, 0, 2)),
        Table(title=text, description=text, columns=[text], rows=[[text]]),
    ]
    model = ModelResult(name=text, verdict="differs", fit_note=text, **said)
    return student(
        exercise("W1", [failed], title=text, file=text, models=[model], figures=drawn, flags=[text]),
        unrun("M1", "error", text),
        name=text,
        course=text,
        notes=[text],
        late_note=text,
        late_penalty=0.1,
        files=[FileNote(path=text, graded=True, note=text)],
        adjustments=[Adjustment(exercise="W1", score=0, automatic_score=0, comment=text, stale=True)],
    )


def findings(text="a = pm.Normal('a', 0, 1.5)  # the tadpoles' luck"):
    lines = [[TextRun(text=text, shared=False), TextRun(text=text, shared=True)]]
    texts = [SharedText(exercise="W1", share=0.8, sides=(lines, lines))]
    pair = SimilarPair(students=("s1", "s2"), exercises=["W1"], share=0.8, excerpts=(text, text), texts=texts)
    return ClassFindings(course="Multilevel models", similar=[pair], notes=[f"Belongs to nobody: {text}"])


def cohort(size, exercises):
    rng = random.Random(2)

    def work(id, skill):
        if rng.random() < 0.06:
            return unrun(id, rng.choice(["missing", "missing", "error", "grader_fault"]), "It stopped.")
        outcomes = ["passed" if rng.random() < skill else "failed" for _ in range(4)]
        return exercise(
            id, [check(f"Check {i}", one, 0.5, mistake=f"slip {i}") for i, one in enumerate(outcomes)]
        )

    skills = [rng.betavariate(6, 1.5) for _ in range(size)]
    return [
        summarise(student(*(work(f"E{j + 1}", skill) for j in range(exercises)), id=f"s{i + 1}"))
        for i, skill in enumerate(skills)
    ]
