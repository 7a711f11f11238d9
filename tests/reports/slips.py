"""A synthetic result with two wrong models that share a slip, and the code that it came from."""

from reports.samples import check, exercise

from grader.results.code import excerpts
from grader.results.exercise import ModelResult
from grader.results.readings import Difference, MathsLine
from grader.submission.files import Location, SourceFile

WIDE = "The prior of a_bar is Normal(0, 1.5). Yours is Normal(0, 10)."
LINK = "The link is logit. Yours is probit."
CODE = SourceFile(
    path="w1.py",
    text="""import pymc as pm


def multilevel_model(data):
    with pm.Model() as model:  # as in the lecture
        a_bar = pm.Normal("a_bar", 0, 10)
        sigma = pm.Exponential("sigma", 1)
        a = pm.Normal("a", a_bar, sigma, shape=48)
        pm.Binomial("surv", n=data["density"].to_numpy(), p=pm.math.invprobit(a), observed=data["surv"])
    return model


def half_normal_model(data):
    with pm.Model() as model:
        a_bar = pm.Normal("a_bar", 0, 10)
        a = pm.Normal("a", a_bar, pm.HalfNormal("sigma_tank", 1), shape=48)
        pm.Binomial("surv", n=data["density"], logit_p=a, observed=data["surv"])
    return model


def total(data):
    return surv.sum()
""",
)


def at(line):
    return Location(file=CODE.path, line=line)


def wrong_models():
    def wide(line):
        hint = "Normal takes a standard deviation."
        return Difference(kind="prior", variable="a_bar", message=WIDE, hint=hint, location=at(line))

    def maths(line, found, stated="", note=""):
        return MathsLine(found=found, stated=stated, agrees=not stated, note=note, location=at(line))

    link = Difference(kind="link", variable="surv", message=LINK, location=at(9))
    reading = [
        maths(9, "surv[i] ~ Binomial(density[i], p[i])"),
        maths(9, "probit(p[i]) = a[tank[i]]", "logit(p[i]) = a[tank[i]]"),
        maths(8, "a[j] ~ Normal(a_bar, sigma)", note="your sigma is sigma_tank"),
        maths(6, "a_bar ~ Normal(0, 10)", "a_bar ~ Normal(0, 1.5)"),
        maths(7, "sigma ~ Exponential(1)"),
    ]
    first, second = {"message": f"{WIDE} {LINK}", "location": at(6)}, {"message": WIDE, "location": at(15)}
    models = [
        ModelResult(name="single_model", verdict="same"),
        ModelResult(
            name="multilevel_model", verdict="differs", differences=[wide(6), link], reading=reading, **first
        ),
        ModelResult(name="half_normal_model", verdict="differs", differences=[wide(15)], **second),
    ]
    checks = [
        check("single_model is the stated model", kind="same"),
        check("multilevel_model is the stated model", "failed", 2, "same", **first),
        check("half_normal_model is the stated model", "failed", 1, "same", **second),
    ]
    work = exercise("W1", checks, file=CODE.path, models=models)
    work.code = excerpts([CODE], work.locations())
    return work
