"""Turns a solution into the stub that students start from.

Only what is known to be safe is copied: the statement, imports, the answers' signatures and docstrings,
and any statement that has the comment `# given` on the line above it.
"""

import ast
import io
import textwrap
import tokenize

from grader.course.rubric import Rubric
from grader.errors import UserError

GIVEN = "# given"
_WIDTH = 100
_UNWRITTEN = "    raise NotImplementedError"


def stub_text(solution_text: str, rubric: Rubric) -> str:
    module = ast.parse(solution_text)
    if ast.get_docstring(module) is None:
        raise UserError("A solution must start with its statement, as a docstring.")
    lines = solution_text.split("\n")
    variables = {name: check for check in rubric.checks if check.blank() for name in check.answer_names()}
    prompts = {name: _comment(check.prompt()) for check in rubric.checks for name in check.answer_names()}
    unwritten = [name for name in rubric.answer_names if name not in variables]

    statement, *body = module.body
    imports: list[str] = []
    blocks: list[str] = []
    for node in body:
        if isinstance(node, ast.FunctionDef) and node.name in unwritten:
            unwritten.remove(node.name)
            blocks.append(prompts.get(node.name, "") + _emptied(node, lines))
        elif isinstance(node, ast.ImportFrom) and (borrowed := _answers_imported(node, unwritten)):
            unwritten = [name for name in unwritten if name not in borrowed]
            blocks.extend(_borrowed(name, node.module or "") for name in borrowed)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            if not _is_private(node):
                gap = "\n" if imports and not lines[node.lineno - 2].strip() else ""
                imports.append(gap + _source(node, lines))
        elif lines[_first_line(node) - 2].strip() == GIVEN and not _assigns(node, rubric.answer_names):
            blocks.append(_source(node, lines))
    if unwritten:
        raise UserError(
            f"The rubric asks for {', '.join(unwritten)}, which the solution must define with def."
        )

    head = "\n\n".join(filter(None, [_source(statement, lines), "\n".join(imports)]))
    questions = [prompts[name] + check.blank() for name, check in variables.items()]
    return "\n\n\n".join([head, *blocks, *questions]) + "\n"


def questions(rubric: Rubric) -> list[str]:
    """Gives the questions that a stub asks in its comments, as paragraphs of Markdown under a heading."""
    paragraphs = []
    for check in rubric.checks:
        if check.prompt():
            question, *rest = check.prompt()
            options = "\n".join(f"- {text.strip()}" for text in rest if text.startswith(" "))
            paragraphs += [f"`{check.answer_names()[0]}`: {question}", *filter(None, [options])]
    return ["## Questions", *paragraphs] if paragraphs else []


def _first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])


def _source(node: ast.stmt, lines: list[str]) -> str:
    return "\n".join(lines[_first_line(node) - 1 : node.end_lineno])


def _assigns(node: ast.stmt, names: list[str]) -> bool:
    stored = (
        part for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)
    )
    return not isinstance(node, ast.FunctionDef) and any(part.id in names for part in stored)


def _is_private(node: ast.Import | ast.ImportFrom) -> bool:
    modules = [node.module or "_"] if isinstance(node, ast.ImportFrom) else [name.name for name in node.names]
    return any(module.startswith("_") and module != "__future__" for module in modules)


def _answers_imported(node: ast.ImportFrom, answers: list[str]) -> list[str]:
    imported = {alias.asname or alias.name for alias in node.names}
    return [name for name in answers if name in imported]


def _emptied(function: ast.FunctionDef, lines: list[str]) -> str:
    parts = [_signature("\n".join(lines[function.lineno - 1 : function.end_lineno]))]
    if ast.get_docstring(function) is not None:
        docstring = ast.get_source_segment("\n".join(lines), function.body[0])
        parts.append(f"    {docstring}")
    return "\n".join([*parts, _UNWRITTEN])


def _signature(definition: str) -> str:
    """Gives a definition up to the colon that opens its body, so that nothing after that is copied."""
    depth = 0
    for token in tokenize.generate_tokens(io.StringIO(definition).readline):
        if token.type == tokenize.OP:
            depth += (token.string in "([{") - (token.string in ")]}")
            if token.string == ":" and depth == 0:
                break
    row, column = token.end
    *above, last = definition.split("\n")[:row]
    return "\n".join([*above, last[:column]])


def _borrowed(name: str, module: str) -> str:
    advice = f"Paste yours from {module}.py, or replace this function with an import of it."
    return f'def {name}(data):\n    """{advice}"""\n{_UNWRITTEN}'


def _comment(paragraphs: list[str]) -> str:
    """Wraps a question as a comment.

    An indented paragraph is an option, whose later lines are set in past its letter.
    """
    return "".join(
        textwrap.fill(
            text, _WIDTH, initial_indent="# ", subsequent_indent="# " + "     " * text.startswith(" ")
        )
        + "\n"
        for text in paragraphs
    )
