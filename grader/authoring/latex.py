"""Sets a statement's ```model blocks as LaTeX, which notebooks render."""

import re

_FENCE = re.compile(r"^```model[ \t]*\n(.*?)\n```[ \t]*$", re.MULTILINE | re.DOTALL)
_SETTABLE = re.compile(r"[A-Za-z0-9_ ~=+\-*/^.,()\[\]<>|]*")
_TOKEN = re.compile(
    r"(?P<number>\d[\d.]*(?:e-?\d+)?)|(?P<name>[A-Za-z_]\w*)(?P<call>(?=\())?"
    r"|(?:\*\*|\^) *(?P<power>-?\d[\d.]*|\w+\b(?![\[(]))|\*\*|."
)
# g_age[j] gets one subscript, "age, j".
_TWO_SUBSCRIPTS = re.compile(r"\{(\\?[A-Za-z]+_\{\\mathrm\{[^{}]*\})\}\}_\{")
_SIGNS = {"~": r"\sim ", "*": r"\cdot ", "[": "_{", "]": "}", "|": r"\mid "}
_SIGNS |= dict.fromkeys(("**", "^"), r"\mathbin{**}")
_GREEK = re.compile(
    "alpha|beta|[gG]amma|[dD]elta|epsilon|zeta|eta|[tT]heta|kappa|[lL]ambda|mu|nu|xi|pi|rho|[sS]igma|tau"
    "|[pP]hi|chi|[pP]si|[oO]mega|ell"
)


def with_latex(statement: str) -> str:
    """Sets each `model` block as displayed maths. One that cannot be set stays as it is."""
    return _FENCE.sub(_block, statement)


def _block(fence: re.Match[str]) -> str:
    rows = " \\\\\n".join(latex_rows(fence[1]))
    return f"$$\n\\begin{{aligned}}\n{rows}\n\\end{{aligned}}\n$$" if rows else fence[0]


def latex_rows(block: str) -> list[str]:
    """Gives each line as LaTeX, with `&` before its relation.

    It gives none if the block holds anything but names, numbers and arithmetic.
    """
    lines = [line.strip() for line in block.split("\n") if line.strip()]
    if not all(_SETTABLE.fullmatch(line) and line.count("[") == line.count("]") for line in lines):
        return []
    aligned = [re.sub(r"(?= [~=] )", " &", line, count=1) for line in lines]
    return [_TWO_SUBSCRIPTS.sub(r"\1,\\,", _TOKEN.sub(_token, line)) for line in aligned]


def _token(token: re.Match[str]) -> str:
    if token["power"]:
        return f"^{{{_TOKEN.sub(_token, token['power'])}}}"
    if token["call"] is not None:
        return rf"\operatorname{{{_escaped(token['name'])}}}"
    return f"{{{_symbol(token['name'])}}}" if token["name"] else _SIGNS.get(token[0], token[0])


def _symbol(name: str) -> str:
    base, _, suffix = name.partition("_")
    if len(base) != 1 and not _GREEK.fullmatch(base):
        return rf"\mathrm{{{_escaped(name)}}}"
    letter = base if len(base) == 1 else f"\\{base}"
    if suffix == "bar":
        return rf"\bar{{{letter}}}"
    return rf"{letter}_{{\mathrm{{{_escaped(suffix)}}}}}" if suffix else letter


def _escaped(name: str) -> str:
    return name.replace("_", r"\_")
