"""Turns a stub into a Jupyter notebook: the statement, a cell for each answer, and a check."""

import ast
import json

from grader.authoring.latex import with_latex

_METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}


def notebook_stub(stub: str, exercise_id: str, install: str = "") -> str:
    """Gives the text of the notebook's file.

    `install` is the code of a first cell, which Colab shows as a title with its code hidden.
    """
    module, lines = ast.parse(stub), stub.split("\n")
    docstring, *body = module.body
    imports, answers, start = [], [], docstring.end_lineno
    for node in body:
        source = "\n".join(lines[start : node.end_lineno])  # with the comments above it
        if isinstance(node, ast.Import | ast.ImportFrom):
            imports.append(source)
        else:
            answers.append(source)
        start = node.end_lineno
    code = [
        "\n".join([*imports, "", "from grader.notebook import check"]),
        *answers,
        f'check("{exercise_id}")',
    ]

    statement = f"# {with_latex(ast.get_docstring(module) or '')}"
    cells: list[dict[str, object]] = [{"cell_type": "markdown", "source": statement}]
    cells += [
        {"cell_type": "code", "execution_count": None, "outputs": [], "source": c.strip()} for c in code
    ]
    if install:
        hidden = {"cellView": "form", "jupyter": {"source_hidden": True}}
        cells.insert(0, {**cells[-1], "source": install, "metadata": hidden})
    for number, cell in enumerate(cells, 1):
        cell.update(id=f"cell-{number}", metadata=cell.get("metadata", {}))
    notebook = {"cells": cells, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
