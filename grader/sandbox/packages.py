"""Tells a package that this machine lacks from a misspelt import or a file that was not handed in.

Nothing is looked up on a network, so a package counts as real if it is listed here or if the work itself
installs it. Marks are only ever held back for such a package, never given.
"""

import importlib.util
import re
from collections.abc import Iterable

from grader.submission.files import SourceFile

_SAME_NAME = """
    altair bambi blackjax bokeh cmdstanpy corner dask dill duckdb emcee fastparquet flax formulae formulaic
    graphviz h5netcdf h5py ibis ipywidgets jax jaxlib joblib kulprit lifelines lightgbm lxml marimo matplotlib
    mpmath narwhals natsort networkx numexpr numpyro openpyxl optax patsy pingouin plotly plotnine polars
    preliz pyarrow pyreadr pyreadstat requests seaborn sparse statsmodels sympy tabulate tensorflow toolz
    torch tqdm xgboost xlrd
"""
# The name to install, by the name that is imported.
PACKAGES = {name: name for name in _SAME_NAME.split()} | {
    "arviz_base": "arviz-base",
    "arviz_plots": "arviz-plots",
    "arviz_stats": "arviz-stats",
    "bs4": "beautifulsoup4",
    "IPython": "ipython",
    "janitor": "pyjanitor",
    "more_itertools": "more-itertools",
    "netCDF4": "netCDF4",
    "PIL": "pillow",
    "pymc_bart": "pymc-bart",
    "pymc_experimental": "pymc-experimental",
    "pymc_extras": "pymc-extras",
    "pymc_marketing": "pymc-marketing",
    "pyro": "pyro-ppl",
    "sklearn": "scikit-learn",
    "stan": "pystan",
    "tensorflow_probability": "tensorflow-probability",
    "xarray_einstats": "xarray-einstats",
    "yaml": "pyyaml",
}
# No installation would make these work beside the course's PyMC.
_SUPERSEDED = {"pymc3", "pymc4", "theano", "aesara"}
_INSTALL_LINE = re.compile(r"(?m)^.{0,40}\b(?:pip3?|conda|mamba|uv) (?:install|add) (.{1,300})")
_PACKAGE_NAME = re.compile(r"(?<!\S)[\"']?([A-Za-z][\w-]{0,60})")


def installable(files: Iterable[SourceFile]) -> dict[str, str]:
    """Returns the name to install for each module that is known to come from a package."""
    lines = (line for file in files for line in _INSTALL_LINE.findall(file.text))
    named = {name.replace("-", "_"): name for line in lines for name in _PACKAGE_NAME.findall(line)}
    return {module: name for module, name in (named | PACKAGES).items() if module not in _SUPERSEDED}


def is_lacking(package: str, files: Iterable[SourceFile]) -> bool:
    """Checks what a reply claims, since student code could have written it."""
    modules = [module for module, name in installable(files).items() if name == package]
    return bool(modules) and importlib.util.find_spec(modules[0]) is None
