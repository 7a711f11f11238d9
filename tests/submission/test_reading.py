"""Scripts and notebooks as people save them."""

import io
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import UserError
from grader.sandbox.inside.incidents import Incident
from grader.sandbox.inside.loader import Workspace
from grader.submission.entries import FileEntry
from grader.submission.files import SourceFile
from grader.submission.locate import locate
from grader.submission.notebooks import notebook_source
from grader.submission.reading import read_entries, read_paths

SCRIPT = "# Rana temporária\ndef f():\n    return 7\n"


def notebook(*cells):
    """A cell that starts with `md ` is Markdown."""
    output = {"output_type": "display_data", "data": {"image/png": "A" * 2_000_000}}
    made = [
        {"cell_type": "markdown", "source": cell[3:]}
        if cell.startswith("md ")
        else {"cell_type": "code", "source": cell.splitlines(keepends=True), "outputs": [output]}
        for cell in cells
    ]
    return json.dumps({"cells": made, "nbformat": 4})


def read(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_paths([folder])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("w1.py", SCRIPT.replace("\n", "\r\n").encode("utf-8-sig")),
        ("w1.py", SCRIPT.replace("\n", "\r").encode("cp1252")),
        ("W1.PY.txt", SCRIPT.encode("utf-16")),
        ("w1.py", notebook(SCRIPT)),
        (
            "w1.py",
            "!pip install x\n# Commented out IPython magic.\n# %%time\n# def f():\n# \n#     return 7\n",
        ),
        ("w1.ipynb", notebook("%%time\n" + SCRIPT)),
        ("w1.ipynb", notebook("%%capture out\n!pip install \\\n  x\n" + SCRIPT)),
        ("w1.ipynb", notebook("%%writefile w1.py\n" + SCRIPT)),
        ("w1.ipynb", notebook(SCRIPT, "%%bash\nf=1", "md f = 2", "%%timeit\nf = 3")),
        ("w1.ipynb", notebook('x = """', "  def f():\n      return 7", '"""')),
        ("w1.ipynb", json.dumps({"worksheets": [{"cells": [{"cell_type": "code", "input": [SCRIPT]}]}]})),
    ],
    ids=lambda value: str(value)[:6],
)
def test_every_form_gives_the_same_function(tmp_path, name, content):
    [file] = read(tmp_path, name, content).files
    assert Workspace(file, []).load("f")() == 7


@pytest.mark.parametrize("last", ["    return 1 / 0", "    return (1"])
def test_a_fault_is_placed_by_cell_and_line(tmp_path, last):
    cells = ["md # Title\nwords", "", f"\n%%time\n!ls \\\n -l\ndef f():\n{last}", "g = 1"]
    space = Workspace(read(tmp_path, "w1.ipynb", notebook(*cells)).files[0], [])
    with pytest.raises((SyntaxError, ZeroDivisionError)) as caught:
        space.load("f")()
    assert str(Incident(caught.value, space).location) == "w1.ipynb, cell 3, line 6"


def test_markdown_headings_make_sections(tmp_path):
    cells = ["md ## E2", "f = 2", "md **E3.** Now with a Normal", "f = 3"]
    files = read(tmp_path, "homework.ipynb", notebook(*cells)).files
    located = [locate(files, exercise, {"E2": ["f"], "E3": ["f"]}) for exercise in ("E2", "E3")]
    assert [Workspace(one.file, []).load("f") for one in located] == [2, 3]
    assert Workspace(located[1].file, []).location("f").cell == 4


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("w1.ipynb", notebook(SCRIPT)[:500], "damaged"),
        ("w1.ipynb", "[" * 100_000, "damaged"),
        ("w1.ipynb", "{}", "no cells"),
        ("w1.py", b"\x89PNG\0\0", "not text"),
        ("w1.py", "x = 1\n" * 200_000, "more than 1 MB"),
        ("w1.zip", "words", "not a zip"),
        ("w1.rar", "", "only zip"),
        ("w1.pdf", "", "not a Python script"),
        ("._w1.py", "", "hidden"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_is_not_read_is_listed_with_the_reason(tmp_path, name, content, reason):
    work = read(tmp_path, name, content)
    [(path, said)] = work.skipped
    assert (work.files, path) == ([], name) and reason in said


def test_a_path_that_does_not_exist(tmp_path):
    with pytest.raises(UserError, match="no file or folder"):
        read_paths([tmp_path / "w1.py"])


KEYS = st.sampled_from(["cells", "worksheets", "source", "input", "cell_type"])
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=8) | st.sampled_from(["code", "markdown", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(JSON, max_size=4), st.sampled_from(["code", "markdown", "raw"]))
def test_any_cells_keep_their_numbers(cells, kind):
    cells = [cell | {"cell_type": kind} if isinstance(cell, dict) else cell for cell in cells]
    file = notebook_source(
        "w1.ipynb", json.dumps({"cells": [*cells, {"cell_type": "code", "source": "f = 7"}]})
    )
    space = Workspace(file.model_validate_json(file.model_dump_json()), [])
    assert (space.load("f"), space.location("f").cell) == (7, len(cells) + 1)


@pytest.mark.parametrize("indent", ["", "  "], ids=["code at the margin", "cell indented as a whole"])
def test_an_indented_comment_at_the_top_of_a_cell_leaves_the_codes_indentation(indent):
    cell = f"    # a note\n{indent}def f():\n{indent}    return 7"
    file = notebook_source("w1.ipynb", notebook(cell))
    assert file.text.endswith("\ndef f():\n    return 7\n")
    assert Workspace(file, []).load("f")() == 7


FAULTY = "def f():\n    return K / 0\n"
MARIMO = """\
import marimo

app = marimo.App()

with app.setup:
    import math


@app.cell(hide_code=True)
def _(K):
    L = K + 1
    return (L,)


@app.cell
def _(
    L,
):
    def f():
        return L / 0
    return (f,)


@app.function
def one():
    return math.floor(1.5)


@app.cell
def _():
    K = one()
    return (K,)


app._unparsable_cell(
    r\"\"\"
    g = (1
    \"\"\",
    name="_"
)

if __name__ == "__main__":
    app.run()
"""
TEXT_NOTEBOOKS = {
    "quarto.qmd": "---\ntitle: W1\n---\n\n## W1\n```{python}\n#| echo: false\n%time K = 1\n```\n\n"
    f"```{{r}}\nK <- 2\n```\nWords.\n\n```{{python}}\n\n{FAULTY}```\n",
    "knitr.Rmd": f"```{{python setup, echo=FALSE}}\nK = 1\n```\n\n```{{python}}\n{FAULTY}```\n",
    "jupytext.md": f"# W1\n\n```python\nK = 1\n```\n\nreturn K / 1\n\n```python\n{FAULTY}```\n",
    "myst.md": "---\njupytext:\n  text_representation:\n    format_name: pandoc\n---\n\n"
    f"```{{code-cell}} ipython3\n:tags: [a]\n\nK = 1\n```\n\n```{{code-cell}}\n{FAULTY}```\n",
    "percent.py": f"# %% [markdown]\n# Words\n\n# %%\n# %time K = 1\n\n# %%\n# %%time\n{FAULTY}",
    "colab.py": f"# Commented out IPython magic to ensure Python compatibility.\n# %time K = 1\n\n{FAULTY}",
    "jupyter.py": "get_ipython().system('ls')\nK = get_ipython().run_line_magic('time', '1')\n"
    f"get_ipython().run_cell_magic('bash', '', 'K=')\nget_ipython().run_cell_magic('time', '', {FAULTY!r})\n",
    "marimo.py": MARIMO,
}


@pytest.mark.parametrize("name", TEXT_NOTEBOOKS)
def test_a_notebook_kept_as_text_runs_and_is_placed_by_the_line_of_the_file(tmp_path, name):
    text = TEXT_NOTEBOOKS[name]
    [file] = read(tmp_path, name, text.replace("\n", "\r\n")).files
    with pytest.raises(ZeroDivisionError) as caught:
        Workspace(file, []).load("f")()
    line = file.location(caught.traceback[-1].lineno + 1).line
    assert "/ 0" in text.split("\n")[line - 1]


def test_a_marimo_cell_that_does_not_parse_is_a_syntax_error(tmp_path):
    with pytest.raises(SyntaxError, match="never closed"):
        Workspace(read(tmp_path, "w1.py", MARIMO).files[0], []).load("g")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["estimación", "größe", "µ_é"])
def test_accents_in_names_survive_the_encoding(tmp_path, encoding, name):
    text = f"{name} = 7\n"
    assert read(tmp_path, "w1.py", text.encode(encoding)).files[0].text == text


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text("σμαβ_é²≈→中文🙂 =()#\nab", max_size=60))
def test_utf8_is_never_taken_for_another_encoding(text):
    entry = FileEntry("w1.py", "file", 1000, open=lambda: io.BytesIO(text.encode()))
    assert read_entries([entry]).files[0].text == text


def test_only_the_data_files_that_the_code_names_travel_with_it(tmp_path):
    for name in ("sizes (1).csv", "other.csv", "w1.pdf"):
        (tmp_path / name).write_bytes(b"k\n\xff\n")
    work = read(tmp_path, "w1.py", "open('Sizes.csv'); savefig('w1.pdf')")
    sent = SourceFile.model_validate_json(work.files[0].model_dump_json())
    assert sent.attachments == {"sizes (1).csv": b"k\n\xff\n"}
    assert [path for path, _ in work.skipped] == ["other.csv", "w1.pdf"]


def test_a_zip_with_a_password_is_named_as_such(tmp_path):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("w1.py", SCRIPT)
        archive.getinfo("w1.py").flag_bits |= 1  # zipfile cannot encrypt, but writes the flag that says so
    work = read(tmp_path, "work.zip", content.getvalue())
    assert work.skipped == [("work.zip/w1.py", "it has a password")]


@pytest.mark.parametrize(("kind", "is_read"), [("Code", True), ("python", False), (None, False)])
def test_a_cell_of_an_odd_type_is_never_dropped_in_silence(tmp_path, kind, is_read):
    work = read(tmp_path, "w1.ipynb", json.dumps({"cells": [{"cell_type": kind, "source": SCRIPT}]}))
    assert ["def f" in file.text for file in work.files] == [True] * is_read
    assert ["damaged" in why for _, why in work.skipped] == [True] * (not is_read)
