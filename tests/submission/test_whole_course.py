"""The course's own exercises share many names. However they are handed in, each gets its own answers."""

import ast
import random
import re

import pytest

from grader.authoring.stubs import stub_text
from grader.course.course import Course
from grader.submission.files import SourceFile
from grader.submission.locate import locate
from grader.submission.selector import Script


@pytest.fixture(scope="module")
def course():
    return Course.find(None)


@pytest.fixture(scope="module")
def solutions(course):
    return {e: (course.solutions / course.stub_path(e).name).read_text(encoding="utf-8") for e in course.ids}


def needed_lines(text, name):
    script = Script(SourceFile(path="", text=text))
    return {
        line for at in script.needed(name) for line in ast.unparse(script.statements[at].node).split("\n")
    }


def assert_each_gets_its_own(files, solutions, catalogue):
    for exercise, solution in solutions.items():
        text = locate(files, exercise, catalogue).file.text
        for name in catalogue[exercise]:
            # An earlier section may add an import, such as a submodule.
            own, found = (needed_lines(source, name) for source in (solution, text))
            assert own <= found and all("import " in line for line in found - own), (exercise, name)


def test_all_in_one_file(course, solutions):
    texts = list(solutions.values())
    random.Random(1).shuffle(texts)
    assert_each_gets_its_own([SourceFile(path="all.py", text="\n".join(texts))], solutions, course.catalogue)


@pytest.mark.parametrize("statement", [r"\g<0>", ""], ids=["with statements", "without"])
def test_renamed_files_beside_the_untouched_stubs(course, solutions, statement):
    files = [
        SourceFile(path=f"Untitled{number}.py", text=re.sub(r'(?s)\Ar?""".*?"""', statement, text))
        for number, text in enumerate(solutions.values())
    ]
    files += [
        SourceFile(path=course.stub_path(e).name, text=stub_text(text, course.exercise(e).rubric))
        for e, text in solutions.items()
    ]
    assert_each_gets_its_own(files, solutions, course.catalogue)
