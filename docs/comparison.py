"""Draws comparison.png and prints the table beside it, for the worked example in marks.md."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy import special, stats

A_BAR = 1.0
INTERCEPTS = A_BAR + np.tile([-1.0, 1.0], 24)  # of the 48 tanks


def stated(sigma: float) -> float:
    """Gives the log prior of the statement's centred model."""
    tanks = stats.norm.logpdf(INTERCEPTS, A_BAR, sigma).sum()
    return stats.norm.logpdf(A_BAR, 0, 1.5) + stats.expon.logpdf(sigma) + tanks


def non_centred(sigma: float, prior: stats.rv_continuous) -> float:
    """Gives a student's log prior at the scores `z` that make the same intercepts, without the Jacobian."""
    scores = stats.norm.logpdf((INTERCEPTS - A_BAR) / sigma).sum()
    return stats.norm.logpdf(A_BAR, 0, 1.5) + prior.logpdf(sigma) + scores


def log_jacobian(sigma: float) -> float:
    return -INTERCEPTS.size * np.log(sigma)


def gap(sigma: float, prior: stats.rv_continuous) -> float:
    return non_centred(sigma, prior) + log_jacobian(sigma) - stated(sigma)


def draw(path: Path) -> None:
    figure, (priors, links) = plt.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
    sigmas = np.linspace(0.1, 3, 100)
    priors.plot(sigmas, [gap(each, stats.expon) for each in sigmas], label="A: Exponential(1)")
    priors.plot(sigmas, [gap(each, stats.halfnorm) for each in sigmas], "--", label="B: HalfNormal(1)")
    priors.set(xlabel="sigma_tank", ylabel="Difference in log prior")
    priors.set_title("Only the right prior leaves a constant")
    intercepts = np.linspace(-4, 4, 100)
    survival = special.ndtr(intercepts)
    links.plot(intercepts, special.ndtri(survival), color="C2", label="probit(p)")
    links.plot(intercepts, special.logit(survival), "--", color="C3", label="logit(p)")
    links.set(xlabel="A tank's intercept, a", ylabel="B's p, through each link")
    links.set_title("Only the link that B used gives a line")
    for axes in (priors, links):
        axes.legend(frameon=False)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    for sigma in (0.5, 1, 2):
        row = [stated(sigma), non_centred(sigma, stats.expon), log_jacobian(sigma)]
        row += [gap(sigma, stats.expon), gap(sigma, stats.halfnorm)]
        print(sigma, *(f"{value:.2f}" for value in row), sep=" | ")
    draw(Path(__file__).with_suffix(".png"))
