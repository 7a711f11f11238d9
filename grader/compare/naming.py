"""Says what a student's names for their variables show of the parameters that they meant."""

import re
import unicodedata
from difflib import SequenceMatcher
from functools import cache, lru_cache

_SYNONYMS = {
    "alpha": "a", "intercepts": "a", "intercept": "a", "beta": "b", "slope": "b", "gamma": "g",
    "stds": "sigma", "sd": "sigma", "corr": "rho", "mu": "abar", "mean": "bar",
}  # fmt: skip


@lru_cache(maxsize=1024)
def spelling(name: str) -> str:
    """Drops what does not tell names apart: case, underscores, the Greek alphabet and a model's prefix."""
    name = re.sub("[\u0304\u0305]", "bar", unicodedata.normalize("NFKD", name.rpartition("::")[2]))
    greek = (
        unicodedata.name(c).split()[-1] if "\u0391" <= c <= "\u03c9" and c.isalpha() else c for c in name
    )
    return re.sub(r"[\W_]", "", "".join(greek).lower())


def _translated(name: str) -> str:
    return re.sub("|".join(_SYNONYMS), lambda match: _SYNONYMS[match[0]], spelling(name))


@cache
def name_gap(wanted: str, found: str) -> float:
    """Measures how unlike the statement's name a student's is, from 0 for `a` and `alpha` up to 1.2."""
    wanted, found = spelling(wanted), _translated(found)
    return 1 - SequenceMatcher(None, wanted, found).ratio() + 0.2 * (not found.startswith(wanted))


def suggests_a_mean(name: str) -> bool:
    return bool(re.search("mean|bar|^mu", spelling(name)))


def spells_out(wanted: str, found: str) -> bool:
    """Tells whether a name has the statement's letters in their order, as `beta_action` has `b_a`'s."""
    letters = iter(_translated(found))
    return all(letter in letters for letter in spelling(wanted))
