"""Today's spelling for what PyMC3, Theano, Aesara and older ArviZ wrote differently."""

import re

# A pattern for the error's message followed by the student's line, and the hint.
_SPELLINGS = [
    (r"No module named 'pymc3", "PyMC3 is now PyMC: write `import pymc as pm`."),
    (r"No module named '(theano|aesara)", "That is now PyTensor: write `import pytensor.tensor as pt`."),
    (r"argument 'sd'", "`sd=` is now `sigma=`."),
    (r"argument 'testval'", "`testval=` is now `initval=`."),
]


def modern_spelling(message: str, line: str) -> str:
    text = f"{message[:2000]}\n{line[:2000]}"
    return next((hint for pattern, hint in _SPELLINGS if re.search(pattern, text, re.DOTALL)), "")
