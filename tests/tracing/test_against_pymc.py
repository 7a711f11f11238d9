"""A traced model must have the density and the gradient that PyMC itself computes."""

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytensor.tensor.signal
import pytest
from pytensor.scan import until

from grader.model.function import Function
from grader.model.traced import TracedModel, joined
from grader.tracing.models import trace

RANDOM = np.random.default_rng(3)
X = RANDOM.normal(size=(9, 2))
GROUP = np.arange(9) % 3
COUNTS = np.array([0, 3, 1, 4, 2, 0, 3, 1, 2])
ORDERED = pm.distributions.transforms.ordered
MODELS = []


def case(build):
    MODELS.append(pytest.param(build, id=build.__name__))


@case
def non_centred_binomial():
    a = pm.Normal("m", 0, 1.5) + pm.Exponential("s", 1) * pm.Normal("z", shape=3)
    pm.Binomial("y", n=4, logit_p=a[GROUP], observed=COUNTS)


@case
def inverse_links():
    a = pm.StudentT("a", nu=2, mu=0, sigma=pm.HalfCauchy("s", 2), shape=9)
    links = [pm.math.invprobit(a), 1 / (1 + pt.exp(-a)), 0.5 + pt.tanh(a / 2) / 2, 1 - pt.exp(-pt.exp(a))]
    for i, p in enumerate([*links, pt.exp(a - pt.softplus(a)), pt.clip(pm.math.invlogit(a), 0.3, 0.9)]):
        pm.Bernoulli(f"y{i}", p=p, observed=COUNTS > 1)


@case
def many_priors():
    pm.Gamma("a", 2, 3), pm.InverseGamma("b", 3, 1), pm.Beta("c", 2, 3), pm.Uniform("d", -1, 4)
    pm.LogNormal("e"), pm.Laplace("f", 0, 2), pm.Weibull("g", 1, 2), pm.HalfStudentT("h", nu=3, sigma=1)
    pm.Logistic("i"), pm.SkewNormal("j", alpha=2), pm.Normal("k", tau=4), pm.ChiSquared("l", 2)
    pm.Flat("m"), pm.HalfFlat("n"), pm.Pareto("o", 2, 1), pm.Triangular("p", 0, 2, 0.5), pm.Gumbel("q", 0, 1)


@case
def truncated():
    mu = pm.TruncatedNormal("mu", 0, 1, lower=0)
    pm.TruncatedNormal("a", mu, 2, lower=-1, upper=3, shape=2)
    pm.Truncated("b", pm.Cauchy.dist(0, 2), lower=0)
    pm.Truncated("c", pm.Exponential.dist(mu), upper=5)
    pm.HurdlePoisson("from_one", 0.4, mu * np.array([1, 2, 3]), observed=[0, 1, 4])
    pm.Truncated("from_two", pm.Poisson.dist(mu), lower=2, observed=[2, 5])
    pm.Truncated("d", pm.StudentT.dist(3, mu=0, sigma=1), lower=0)


@case
def ordered_logistic():
    cuts = pm.Normal("cuts", 0, 1.5, shape=4, transform=ORDERED, initval=np.arange(4.0))
    eta = pt.dot(X, pm.Normal("b", shape=2))
    pm.OrderedLogistic("y", eta, cuts, observed=COUNTS, compute_p=False)
    pm.OrderedProbit("w", eta, cuts, observed=COUNTS)


@case
def categorical_by_hand():
    below = pm.math.sigmoid(pt.sort(pm.Normal("cuts", shape=4))[None] - pm.Normal("phi", shape=9)[:, None])
    padded = pt.concatenate([pt.zeros((9, 1)), below, pt.ones((9, 1))], axis=1)
    pm.Categorical("y", p=pt.diff(padded, axis=1), observed=COUNTS)
    pm.Categorical("w", logit_p=pm.Normal("scores", shape=5), observed=COUNTS)


@case
def counts_with_data():
    x, y = pm.Data("x", X[:, 0]), pm.Data("counts", COUNTS)
    mu = pt.exp(pm.Normal("a") + pm.Normal("b") * x)
    pm.NegativeBinomial("y", mu=mu, alpha=pm.Exponential("scale", 2), observed=y, shape=x.shape)
    pm.Poisson("w", mu, observed=COUNTS.astype(float))
    pm.BetaBinomial("v", n=5, alpha=mu, beta=2, observed=COUNTS)
    pm.ZeroInflatedPoisson("u", psi=pm.Beta("psi", 2, 2), mu=mu, observed=COUNTS)


@case
def potentials_and_custom():
    log_s, a = pm.Flat("log_s"), pm.Normal("a", shape=9)
    pm.Potential("prior", pm.logp(pm.Exponential.dist(1), pt.exp(log_s)) + log_s)
    pm.Potential("fit", pm.logp(pm.Binomial.dist(n=4, logit_p=a), COUNTS).sum())
    pm.CustomDist("y", a, logp=lambda value, a: value * a - 4 * pt.softplus(a), observed=COUNTS)
    pm.CustomDist("w", a, dist=lambda a, size: pm.Binomial.dist(n=4, logit_p=a, size=size), observed=COUNTS)


@case
def derived_prior():
    m, s = pm.Normal("m"), pm.HalfNormal("s")
    pm.CustomDist("a", m, s, dist=lambda m, s, size: m + s * pm.Normal.dist(size=size), shape=3)
    pm.CustomDist("b", s, logp=lambda value, s: -pt.abs(value) / s - pt.log(s), shape=2)


@case
def rearranged():
    a = pm.Normal("a", shape=(3, 2))
    b = pt.set_subtensor(pt.zeros(4)[1:], a[:, 0])
    c = pt.inc_subtensor(pt.zeros(3)[[0, 0, 2]], a[:, 1])
    parts = [
        b,
        c,
        pt.cumsum(a.T.ravel()),
        pt.repeat(a[0], 2),
        pt.tile(a[1], 2),
        a.mean(axis=0),
        pt.stack([a.max(), a.min()]),
    ]
    parts += [
        (np.eye(3)[GROUP] @ a).ravel(),
        pt.where(GROUP == 1, a[0, 0], a[1, 1]),
        a[GROUP, COUNTS % 2],
        a[GROUP[:3] > 0, 0],
    ]
    parts += [
        pt.einsum("ij,kj->ik", X, a).ravel(),
        pt.logsumexp(a, axis=1),
        pt.special.softmax(a, axis=0).ravel(),
    ]
    pm.Normal("y", pt.concatenate(parts), 1, observed=0.3 + np.zeros(pt.concatenate(parts).shape.eval()))


@case
def varying_slopes():
    chol, _, _ = pm.LKJCholeskyCov("chol", n=2, eta=2, sd_dist=pm.Exponential.dist(1))
    centred = pm.MvNormal("ab", pm.Normal("mu", shape=2), chol=chol, shape=(3, 2))
    standard = pt.dot(chol, pm.Normal("z", shape=(2, 3))).T
    pm.Normal("y", ((centred + standard)[GROUP] * X).sum(axis=1), 1, observed=COUNTS)


@case
def constrained_vectors():
    weights = pm.Dirichlet("w", np.ones(3))
    effects = pm.ZeroSumNormal("e", pm.HalfNormal("s"), shape=3)
    pm.NormalMixture("y", w=weights, mu=effects, sigma=1, observed=X[:, 0])
    pm.Censored("c", pm.Normal.dist(effects[0], 1), lower=0, upper=4, observed=COUNTS.astype(float))
    pm.MvNormal("t", np.zeros(3), tau=pt.diag(weights) + 0.1)
    pm.MvNormal("v", np.zeros(3), cov=pt.diag(weights) + 0.1)


@case
def one_by_one():
    s = pm.Exponential("s", 1)
    a = [pm.Normal(f"a_{i}", 0, s) for i in range(9)]
    pm.Potential(
        "fit", sum(pm.logp(pm.Poisson.dist(pt.exp(each)), y) for each, y in zip(a, COUNTS, strict=True))
    )


@case
def with_dims_module():
    pmd = pytest.importorskip("pymc.dims")
    pm.modelcontext(None).add_coords({"group": range(3), "row": range(9)})
    group = pmd.Data("index", GROUP, dims="row")
    a = pmd.Normal("a", pmd.Normal("m"), pmd.HalfNormal("s"), dims="group")
    mu = pmd.Deterministic("mu", a.isel(group=group))
    pmd.Normal("y", mu, 1, observed=pmd.as_xtensor(X[:, 0], dims=("row",)))


def scan(*arguments, **options):
    return pytensor.scan(*arguments, **options, return_updates=False)


@case
def scan_with_taps_and_several_outputs():
    phi, theta, series = pm.Normal("phi", shape=2), pm.Normal("theta"), pt.as_tensor(X[:, 0])

    def step(before_last, last, now, older_error, error, level, phi, theta):
        mean = phi[0] * last + phi[1] * before_last + theta * (error - older_error / 2) + level
        return now - mean, level / 2 + theta, mean

    errors, _, means = scan(
        step,
        sequences=[{"input": series, "taps": [-2, -1, 0]}],
        outputs_info=[{"initial": pt.zeros(2), "taps": [-2, -1]}, theta, None],
        non_sequences=[phi, theta],
    )
    pm.Normal("y", means, 1 + errors**2, observed=X[2:, 0])
    backwards = scan(lambda x, total, k: total * k + x, series, pt.zeros(()), theta, go_backwards=True)
    counted = scan(lambda n: (n + 1, until(n > 2)), None, pt.zeros(()), n_steps=9)
    pm.Normal("w", backwards + counted.sum(), 1, observed=X[:, 1])


@case
def forward_algorithm():
    moves, mu = pm.Dirichlet("moves", np.ones(2), shape=(2, 2)), pm.Normal("mu", shape=2)
    emitted = pm.logp(pm.Normal.dist(mu, 1), X[:, :1])
    forward = scan(
        lambda now, before, moves: now + pt.logsumexp(before[:, None] + pt.log(moves), axis=0),
        emitted[1:],
        emitted[0],
        moves,
    )
    pm.Potential("y", pt.logsumexp(forward[-1]))


@case
def time_series():
    rho, s, start = pm.Normal("rho", 0, 0.5, shape=3), pm.HalfNormal("s"), pm.Normal.dist(0, 2)
    pm.AR("y", rho, sigma=s, constant=True, init_dist=pm.Normal.dist(0, 2, shape=2), observed=X[:, 0])
    pm.AR("latent", rho[:1], sigma=s, init_dist=start, shape=5)
    pm.GaussianRandomWalk("walk", sigma=s, init_dist=start, shape=5)
    pm.MvGaussianRandomWalk(
        "pair", np.zeros(2), cov=s * np.eye(2), init_dist=pm.MvNormal.dist(np.zeros(2), np.eye(2)), steps=3
    )
    pm.GARCH11("w", s, pm.Beta("alpha", 2, 5), pm.Beta("beta", 2, 5), 1.0, observed=X[:, 1])
    drift = lambda x, rate, s: (rate * x, s)  # noqa: E731
    pm.EulerMaruyama("v", 0.1, drift, (rho[0], s), init_dist=start, observed=X[:, 1])
    pm.EulerMaruyama("path", 0.1, drift, (rho[1], s), init_dist=start, shape=4)


@case
def custom_distribution_on_scan():
    def series(rho, s, size):
        def step(last, rho, s):
            now = pm.Normal.dist(rho * last, s)
            return now, pm.pytensorf.collect_default_updates([now])

        return pytensor.scan(step, outputs_info=[pt.zeros(())], non_sequences=[rho, s], n_steps=9)[0]

    rho, s = pm.Normal("rho"), pm.HalfNormal("s")
    pm.CustomDist("y", rho, s, dist=series, observed=X[:, 0])
    pm.CustomDist("latent", rho, s, dist=series)


@case
def linear_systems():
    a, b = pm.Normal("a", shape=(3, 3)), pm.Normal("b", shape=(3, 2))
    hollow, positive = pt.fill_diagonal(a + 1, 0), a @ a.T + np.eye(3)  # the first needs rows swapped
    parts = [
        pt.linalg.solve(hollow, b),
        pt.linalg.solve(pt.stack([hollow, positive]), b[:, 0], b_ndim=1),
        pt.linalg.solve(X[:3] @ X[3:6].T + np.eye(3), b[:, 0]),
        pt.linalg.solve(positive, b, assume_a="pos"),
        pt.linalg.solve(positive, b, assume_a="sym"),
        pt.linalg.cho_solve((pt.linalg.cholesky(positive), True), b),
        pt.linalg.cho_solve((pt.linalg.cholesky(positive, lower=False), False), b[:, 1]),
        pt.linalg.inv(hollow),
        pt.linalg.det(pt.stack([hollow, a])),
        pt.stack(pt.linalg.slogdet(a)),
        pt.linalg.block_diag(a, b),
        pt.linalg.kron(b, a),
        pt.linalg.matrix_power(a, 3),
        pt.signal.convolve1d(X[:, 0], b[:, 0], mode="full"),
        pt.signal.convolve1d(b[:, 0], X[:, 0], mode="valid"),
    ]
    for i, part in enumerate(parts):
        pm.Potential(f"part{i}", pt.sin(part.ravel() + pt.arange(part.size)))


@case
def gaussian_processes():
    eta, ell, x = pm.HalfNormal("eta"), pm.Gamma("ell", 2, 2), X[:, :1]
    cov = pm.gp.cov
    smooth = eta**2 * cov.ExpQuad(1, ell)
    pm.gp.Latent(cov_func=smooth + cov.WhiteNoise(0.1)).prior("f", x)
    pm.gp.Latent(cov_func=cov.Matern32(1, ell)).prior("g", x, reparameterize=False)
    pm.gp.TP(scale_func=cov.Exponential(1, ell), nu=4).prior("t", x)
    rich = cov.Periodic(1, 2, ell) * cov.RatQuad(1, eta, ell) + cov.Linear(1, eta) + cov.Matern52(1, ell)
    pm.gp.Marginal(cov_func=rich).marginal_likelihood("y", x, X[:, 1], sigma=eta)
    pm.gp.MarginalApprox(cov_func=smooth).marginal_likelihood("w", x, x[:3], X[:, 1], sigma=eta)
    near = pm.gp.HSGP(m=[5], c=2, cov_func=smooth).prior("h", x)
    seasonal = pm.gp.HSGPPeriodic(m=3, scale=eta, cov_func=cov.Periodic(1, 2, ell)).prior("p", x)
    grid = pm.gp.LatentKron(cov_funcs=[cov.Matern32(1, ell)] * 2).prior("k", [x[:3], x[3:6]])
    pm.Normal("v", near + seasonal + grid, 1, observed=X[:, 1])


@case
def multivariate():
    s, neighbours = pm.HalfNormal("s"), np.eye(4, k=1, dtype=int) + np.eye(4, k=-1, dtype=int)
    cov = s * np.eye(2) + 0.3
    pm.LKJCorr("corr", n=3, eta=2)
    pm.MvStudentT("y", nu=4, mu=pm.Normal("mu", shape=2), scale=cov, observed=X)
    pm.MatrixNormal("m", np.zeros((2, 2)), rowcov=cov, colcov=cov)
    pm.CAR("car", np.zeros(4), neighbours, pm.Beta("alpha", 2, 2), s)
    pm.CAR("fixed", np.zeros(4), neighbours, 0.5, 4)
    pm.ICAR("icar", neighbours, sigma=s)
    weights = pm.StickBreakingWeights("weights", s, 2)
    pm.DirichletMultinomial("counts", 4, weights, observed=COUNTS[:3])
    pm.Mixture("mixed", weights, [pm.MvNormal.dist(np.full(2, k), cov) for k in range(3)], observed=X)
    pm.HurdleGamma("hurdle", weights[0], 2, s, observed=COUNTS)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("build", MODELS)
def test_density_and_gradient(build):
    with pytensor.config.change_flags(mode="FAST_COMPILE", cxx=""):
        with pm.Model() as model:
            build()
        start, own = model.initial_point(), model.compile_logp()
        traced = TracedModel.model_validate_json(trace(model).model_dump_json())
    shapes = {value.name: start[value.name].shape for value in model.value_vars}

    def expected(point):
        parts = np.split(point, np.cumsum([np.prod(shape, dtype=int) for shape in shapes.values()])[:-1])
        return own({name: part.reshape(shapes[name]) for name, part in zip(shapes, parts, strict=True)})

    terms = joined([part.terms for part in (*traced.free_variables, *traced.observed_variables)])
    total = Function(traced.tape, terms).total_with_gradient()
    for point, direction in np.random.default_rng(0).normal(0, 0.5, (3, 2, traced.tape.inputs)):
        value, gradient = total(point)
        assert value == pytest.approx(expected(point), rel=1e-6)
        slope = (expected(point + 1e-6 * direction) - expected(point - 1e-6 * direction)) / 2e-6
        assert gradient @ direction == pytest.approx(slope, rel=1e-4, abs=1e-4)
        assert Function(traced.tape, terms).along(point[None], direction)[1].sum() == pytest.approx(
            gradient @ direction
        )
