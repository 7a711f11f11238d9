"""Each exercise gets its own file or section, and never another's."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.sandbox.inside.loader import NotDefined, Workspace
from grader.submission.files import SourceFile
from grader.submission.locate import locate, versions

CATALOGUE = {
    "W1": ["single_model", "multilevel_model", "why"],
    "H1": ["fixed_model", "multilevel_model"],
    "E2": ["multilevel_model"],
    "E3": ["multilevel_model"],
    "M1": ["tank_model", "pred_model"],
    "M2": ["tank_model", "pred_model", "waic"],
}
STUB = '"""W1: Tanks"""\ndef single_model(data):\n    "Doc."\n    raise NotImplementedError\nwhy = None\n'


def defining(value, *names):
    return "".join(f"def {name}(): return {value!r}\n" for name in names)


W1 = defining("w1", "single_model", "multilevel_model")
H1 = defining("h1", "fixed_model", "multilevel_model")
M1 = defining("m1", "tank_model", "pred_model")


def files(texts):
    return [SourceFile(path=path, text=text) for path, text in texts.items()]


def found(texts):
    return {e: located.file.path for e in CATALOGUE if (located := locate(files(texts), e, CATALOGUE))}


def result(texts, exercise, name="multilevel_model"):
    located = locate(files(texts), exercise, CATALOGUE)
    return Workspace(located.file, located.siblings).load(name)()


@pytest.mark.parametrize(
    "path", ["w1_tanks.py", "W1 (2).ipynb", "hw/w1.PY", "Copy of W1.ipynb", "w1tanks.py", "w1-1.py.txt"]
)
def test_by_the_id_that_starts_the_name(path):
    assert found({path: defining(0, "multilevel_model")}) == {"W1": path}


def test_w10_is_not_w1():
    assert found({"w10.py": "x = 1"}) == {}


@pytest.mark.parametrize(
    ("path", "text", "exercises"),
    [
        ("answers.py", W1, ["W1"]),
        ("answers.py", M1, ["M1"]),
        ("answers.py", defining(0, "multilevel_model"), []),
        ("answers.py", '"""E3: Groups\n"""\n' + defining(0, "multilevel_model"), ["E3"]),
        ("answers.py", '"""\nE3: Groups\n"""\n' + defining(0, "multilevel_model"), ["E3"]),
        ("homework_13E3.py", defining(0, "multilevel_model"), ["E3"]),
        ("answers.py", "from m1_frogs import tank_model, pred_model\n" + defining(0, "waic"), ["M2"]),
        ("answers.py", "# H1 is much like this\n# m1 = tank_model(d)\n" + W1, ["W1"]),
        ("answers.py", W1.replace("single_model()", "single_model(("), ["W1"]),
        ("m2_waic.py", M1 + defining(0, "waic"), ["M2"]),
    ],
)
def test_by_what_a_file_holds(path, text, exercises):
    assert list(found({path: text})) == exercises


@pytest.mark.parametrize(
    "text",
    [
        f"# W1\n{W1}# ## Exercise H1: Districts\n{H1}",
        f"# ---- h1 ----\n{H1}# ---- w1 ----\n{W1}",
        f'"""## 13W1"""\n{W1}"""## 13H1"""\n{H1}',
        f"# w1_tanks.py\n{W1}# h1_districts.py\n{H1}",
        f'{W1}check("W1")\n{H1}check("H1")\n',
        f'{W1}check("W1")\n{H1}',
        f"# W1\n{W1}# H1\n{H1}# W1, again\nwhy = 'a'\n",
        W1 + H1,
    ],
)
@pytest.mark.parametrize("path", ["all.py", "w1_and_h1.py"])
def test_sections_keep_their_own_definitions(path, text):
    assert [result({path: text}, exercise) for exercise in ("W1", "H1")] == ["w1", "h1"]


def test_a_section_sees_globals_as_they_stand_at_its_end():
    model = "def multilevel_model(): return math.floor(scale) + later()\n"
    texts = {"all.py": f"import math\n# E2\nscale = 2\n{model}# E3\nscale = 3\n{model}def later(): return 10"}
    assert (result(texts, "E2"), result(texts, "E3")) == (12, 13)


def test_a_section_does_not_inherit_an_answer_that_it_lacks():
    with pytest.raises(NotDefined):
        result({"all.py": f"# W1\n{W1}# H1\n{defining('h1', 'fixed_model')}"}, "H1")


@pytest.mark.parametrize(
    "texts",
    [
        {"all.py": f"# M1\n{M1}# M2\n{defining(0, 'waic')}"},
        {"all.py": f"# M1\n{M1}# M2\nfrom m1_frogs import *\n{defining(0, 'waic')}"},
        {"m2.py": f"# M1 models\n{M1}{defining(0, 'waic')}"},
        {"m2.py": "from m1_frogs import tank_model", "frogs.py": M1},
        {"m2.py": "from exercises.m1_frogs import tank_model", "m1_frogs.py": M1},
        {"m2.py": "from m1_frogs import tank_model", "M1 (2).ipynb": M1, "m1_frogs.py": "tank_model = None"},
        {"m2.py": "from a import *", "a.py": "from m1_tools import *", "m1_tools.py": M1},
    ],
)
def test_an_exercise_may_build_on_an_earlier_one(texts):
    assert result(texts, "M2", "tank_model") == "m1"


def test_an_import_further_down_does_not_replace_an_answer():
    text = f"# W1\n{W1}# H1\nfrom elsewhere import multilevel_model, other\n{defining('h1', 'fixed_model')}"
    assert result({"all.py": text}, "W1") == "w1"


def test_work_beats_an_untouched_stub():
    located = locate(files({"w1_tanks.py": STUB, "mine.py": W1}), "W1", CATALOGUE)
    assert located.file.path == "mine.py"
    assert "w1_tanks.py, which has no answers yet" in located.note


@pytest.mark.parametrize(
    "paths",
    [
        ["w1 (10).py", "w1 (2).py", "w1.py"],
        ["w1_final.py", "w1_v10.py", "w1_v2.py", "w1.py"],
        ["W1New.py", "w1.py"],
    ],
)
def test_versions_are_listed_by_what_their_names_say_and_never_by_date(paths):
    copies = [SourceFile(path=path, text=f"{W1}# {at}", modified=3600 * at) for at, path in enumerate(paths)]
    assert [version.file.path for version in versions(copies, "W1", CATALOGUE)] == paths


@pytest.mark.parametrize("draft", ["w1_draft.py", "old/w1.py", "w1 backup.py"])
def test_a_draft_is_a_version_only_if_it_answers_more(draft):
    def leads(texts):
        return [version.file.path for version in versions(files(texts), "W1", CATALOGUE)]

    assert leads({draft: W1 + "# before", "w1.py": W1}) == ["w1.py"]
    assert leads({draft: W1, "w1.py": defining(0, "single_model")}) == ["w1.py", draft]


def test_work_that_is_split_over_files_is_joined():
    texts = {"w1_models.py": W1, "w1_questions.py": "from letters import why", "letters.py": "why = 'a'"}
    located = locate(files(texts), "W1", CATALOGUE)
    assert Workspace(located.file, located.siblings).load("why") == "a"
    assert "w1_models.py was joined with w1_questions.py, which has why" in located.note


@pytest.mark.parametrize("path", ["w1_homework.ipynb", "H1_student.py", "e2 week.py"])
@pytest.mark.parametrize("heading", ["", "# W1\n"])
def test_a_number_in_a_files_name_hides_no_answers(path, heading):
    texts = {path: f"{heading}{W1}why = 'a'\n{M1}"}
    assert (result(texts, "W1"), result(texts, "M1", "tank_model")) == ("w1", "m1")


def test_a_file_that_fits_several_exercises_alike_is_graded_rather_than_lost():
    given = files({"answers.py": defining(0, "multilevel_model")})
    assert [version.file.path for version in versions(given, "E2", CATALOGUE)] == ["answers.py"]


LINES = [
    *(W1 + H1 + M1).splitlines(),
    "# W1",
    "# H1",
    "# M2",
    'check("E2")',
    '"""',
    "(",
    "import a",
    "  x",
    "@",
]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.dictionaries(st.text("wWh1m2 ()-_./aé", max_size=8), st.lists(st.sampled_from(LINES)), max_size=3))
def test_any_names_and_texts_give_the_same_choice_in_any_order(parts):
    texts = {f"{name}.py": "\n".join(lines) for name, lines in parts.items()}
    assert found(texts) == found(dict(reversed(texts.items())))
