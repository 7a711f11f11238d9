"""W3: a synthetic submission in another style."""

import arviz as az
import pymc as pm

TREATMENTS = ["R/N", "L/N", "R/P", "L/P"]


class Chimps:
    """The trials, added up within each actor, block and treatment."""

    def __init__(self, data):
        data = data.assign(treatment=data.prosoc_left + 2 * data.condition)
        self.cells = data.groupby(["actor", "block", "treatment"], as_index=False).agg(
            left=("pulled_left", "sum"), trials=("pulled_left", "size")
        )

    def build(self, blocks=False, pool_treatments=False):
        c = self.cells
        coords = {"chimp": range(1, 8), "session": range(1, 7), "tx": TREATMENTS}
        with pm.Model(coords=coords) as model:
            a = pm.Normal("a", pm.Normal("a_bar", 0, 1.5), pm.Exponential("sigma_actor", 1), dims="chimp")
            scale = pm.Exponential("sigma_treatment", 1) if pool_treatments else 0.5
            b = pm.Normal("b", 0, scale, dims="tx")
            eta = a[c.actor.values - 1] + b[c.treatment.values]
            if blocks:
                z = pm.Normal("z", dims="session")
                g = pm.Deterministic("g", z * pm.Exponential("sigma_block", 1), dims="session")
                eta += g[c.block.values - 1]
            pm.Binomial("left", c.trials.values, logit_p=eta, observed=c.left.values)
        return model


def actor_model(data):
    return Chimps(data).build()


def block_model(data):
    return Chimps(data).build(blocks=True)


def treatment_model(data):
    return Chimps(data).build(blocks=True, pool_treatments=True)


def partner_effect(fit):
    b = az.extract(fit, var_names="b")
    return ((b[3] - b[2]) - (b[1] - b[0])).mean()


which_cluster_varies = "d"
