"""M6: a synthetic submission in another style."""

import pymc as pm


def normal(name, centre, **kwargs):
    return pm.Normal(name, centre, 1, **kwargs)


def student(name, centre, **kwargs):
    return pm.StudentT(name, nu=2, mu=centre, lam=1, **kwargs)


def pairing(likelihood, prior):
    def build(data):
        with pm.Model() as model:
            likelihood("y", prior("mu", 10), observed=data["y"].iloc[0])
        return model

    return build


nn_model = pairing(normal, normal)
nt_model = pairing(normal, student)
tn_model = pairing(student, normal)
tt_model = pairing(student, student)


def tt_on_grid(y, points):
    grid = [-5 + 20 * i / (points - 1) for i in range(points)]
    height = [((2 + (y - mu) ** 2) * (2 + (mu - 10) ** 2)) ** -1.5 for mu in grid]
    total = sum(height)
    return [h / total for h in height]


who_wins = "b"
shape_of_tt = "d"
