"""Synthetic classes, laid out as each platform's download is."""

import io
import stat
import tracemalloc
import zipfile
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.classroom.intake import read_class
from grader.errors import UserError


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read_zip(folder, members):
    (folder / "download.zip").write_bytes(zipped(members))
    return read_class(folder / "download.zip")


def read_folder(folder, members):
    for name, content in members.items():
        path = folder / "class" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_class(folder / "class")


def read_wrapped(folder, members):
    wrapped = {f"download/{name}": content for name, content in members.items()}
    return read_zip(folder, wrapped | {"__MACOSX/download/._x": ""})


@pytest.fixture(params=[read_zip, read_folder, read_wrapped])
def download(request, tmp_path):
    return lambda members: request.param(tmp_path, members)


def texts(found):
    return {s.person.student: {file.path: file.text for file in s.read().files} for s in found.submissions}


def test_subfolders(download):
    found = download(
        {
            "s01/hw/exercises/w1.py": "1",
            "s01/hw/.ipynb_checkpoints/w1-checkpoint.py": "old",
            "s01/hw/env/pyvenv.cfg": "",
            "s01/hw/env/lib/w1.py": "not theirs",
            "Étudiant 二/work.zip": zipped({"inner.zip": zipped({"a\\w1.py": "2"})}),
            "s03.zip": zipped({"w1.py": "3"}),
            "roster.csv": "",
        }
    )
    assert texts(found) == {
        "s01": {"hw/exercises/w1.py": "1"},
        "s03": {"s03.zip/w1.py": "3"},
        "Étudiant 二": {"work.zip/inner.zip/a/w1.py": "2"},
    }
    assert [path for path, _ in found.submissions[0].read().skipped] == ["hw/.ipynb_checkpoints/", "hw/env/"]
    assert "roster.csv" in found.notes[0]


def test_a_class_of_one(download):
    assert texts(download({"s01/exercises/w1.py": "1"})) == {"s01": {"exercises/w1.py": "1"}}


def test_dated_names_are_not_taken_for_canvas(download):
    names = ["s01_2027_11_30", "s02_2027_11_30"]
    assert list(texts(download({f"{name}.zip": zipped({"w1.py": ""}) for name in names}))) == names


def test_canvas(download):
    found = download(
        {
            "onestudent_4021_880200_w1_2_3.py": "new",
            "onestudent_4021_880100_w1-1.py": "old",
            "onestudent_LATE_4022_880177_w1 tanks.py": "2",
            "trèsstudent_4023_text.html": "",
            "LATE_anon_aB3xZ_880300_w1.py": "4",
        }
    )
    anonymous, first, second, typed = found.submissions
    assert [(s.person.platform, s.person.platform_id, s.receipt.late) for s in found.submissions] == [
        ("canvas", "aB3xZ", True),
        ("canvas", "4021", False),
        ("canvas", "4022", True),
        ("canvas", "4023", False),
    ]
    assert texts(found)[first.person.student] == {"w1_2_3.py": "new", "w1-1.py": "old"}
    assert texts(found)[second.person.student] == {"w1 tanks.py": "2"}
    assert second.person.feedback_path == "onestudent_LATE_4022_880177_feedback.html"
    assert len(typed.read().skipped) == len(anonymous.read().files) == 1


@pytest.mark.parametrize(
    "files",
    [
        {"team_2_4021_880123_w1.py": "4021"},
        {f"team_{n}_{4020 + n}_88012{n}_w1.py": f"{4020 + n}" for n in range(1, 5)},
        {f"lab_{100 + n}_{4020 + n}_88012{n}_w1.py": f"{4020 + n}" for n in range(1, 3)},
        {"2027_a_1_LATE_4021_880123_w1.py": "4021", "group_7_4022_text.html": "4022"},
        {"class_2027_4021_880123_w1.py": "4021", "onestudent_4022_880124_w1.py": "4022"},
        {"onestudent_4021_880123_20270201_w1.py": "4021", "twostudent_4022_880124_w1.py": "4022"},
        {"onestudent_4021_880123_2027_w1.py": "4021", "onestudent_4022_880124_2027_w1.py": "4022"},
        {"onestudent_4021_880123_12345678_w1.py": "4021"},
    ],
)
def test_numbers_in_a_canvas_groups_name_or_a_files_are_not_taken_for_the_user(tmp_path, files):
    found = read_zip(tmp_path, dict.fromkeys(files, ""))
    assert sorted(each.person.platform_id for each in found.submissions) == sorted(files.values())


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle(download, joint):
    found = download(
        {
            f"Student One_7301_assignsubmission_file{joint}w1_tanks.py": "1",
            f"Student One_7301_assignsubmission_onlinetext{joint}onlinetext.html": "",
            f"Student One_7302_assignsubmission_file{joint}w1.py": "2",
        }
    )
    assert texts(found) == {"Student One_7301": {"w1_tanks.py": "1"}, "Student One_7302": {"w1.py": "2"}}
    first = found.submissions[0]
    assert (first.person.platform, first.person.name, first.person.platform_id) == (
        "moodle",
        "Student One",
        "7301",
    )
    assert first.person.feedback_path == "Student One_7301_assignsubmission_file_/feedback.html"


def test_blackboard(download):
    old, new = (f"HW_2_s_01_attempt_2027-02-0{day}-21-33-00" for day in (1, 2))
    receipt = (
        "Name: Student One (s_01)\r\nComments:\r\n\tOriginal filename: w2.py\r\n\tFilename: other.py\r\n"
        "Files:\r\n\tOriginal filename: w1 é.py\r\n\tFilename: w1 c3a9.py\r\n"
    )
    found = download(
        {
            f"{old}_w1.py": "old",
            f"{new}.txt": receipt,
            "w1 c3a9.py": "new",
            "other.py": "",
            "HW_2_t02_attempt_2027-02-01-08-00-00_w1.py": "2",
        }
    )
    assert texts(found) == {"s_01": {"w1 é.py": "new"}, "t02": {"w1.py": "2"}}
    first = found.submissions[0]
    assert (first.person.name, first.receipt.submitted) == ("Student One", datetime(2027, 2, 2, 21, 33))
    assert [earlier.read().files[0].text for earlier in first.earlier] == ["old"]


@pytest.mark.parametrize("joint", ["/", " - "])
@pytest.mark.parametrize("when", ["Feb 1, 2027 1205 PM", "01 February 2027 1205", "1 févr. 2027 1205"])
def test_brightspace(download, joint, when):
    found = download(
        {
            f"11-900 - Student One-Two - Feb 1, 2027 933 AM{joint}w1.py": "old",
            f"11-900 - Student One-Two - {when}{joint}w1.py": "new",
            f"12-900 - Student One-Two - 01-02-2027 1205 AM{joint}w1.py": "2",
            "index.html": "",
        }
    )
    assert texts(found) == {"Student One-Two_11": {"w1.py": "new"}, "Student One-Two_12": {"w1.py": "2"}}
    assert [s.receipt.submitted for s in found.submissions] == [datetime(2027, 2, 1, 12, 5), None]
    assert "01-02-2027" in found.submissions[1].notes[0]


GRADESCOPE = """---
submission_5:
  :submitters:
  - :name: Student One
    :sid: 0071
    :email: s01@example.org
  - :name: Student Two
    :sid:
    :email: s02@example.org
  :created_at: 2027-02-01 13:33:00.000000000 -08:00
  :results: {tests: [{name: a}]}
  :history:
  - :created_at: 2027-01-01 10:00:00.000000000 Z
"""


def test_gradescope_gives_each_member_of_a_group_the_work(download):
    members = {"submission_metadata.yml": GRADESCOPE, "submission_5/w1.py": "1"}
    found = download({f"assignment_9_export/{name}": text for name, text in members.items()})
    assert texts(found) == {"0071": {"w1.py": "1"}, "s02@example.org": {"w1.py": "1"}}
    assert found.submissions[0].receipt.submitted == datetime(2027, 2, 1, 21, 33, tzinfo=UTC)


def test_gradescope_with_a_table(download):
    table = "First Name,Last Name,Student ID,Email,Submission ID\nStudent,One,71,s01@example.org,5\n"
    [only] = download({"submission_metadata.csv": table, "submission_5/w1.py": "1"}).submissions
    assert (only.person.student, only.person.name) == ("71", "Student One")


def test_gradescope_with_a_table_that_names_nobody(download):
    with pytest.raises(UserError, match="submission_metadata.csv does not say whose"):
        download({"submission_metadata.csv": "SID;Submission ID\n71;5\n", "submission_5/w1.py": "1"})


def link():
    info = zipfile.ZipInfo("w1.py")
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth else {"w1.py": ""})


BAD = {
    "leads out": lambda: {"../s02/w1.py": ""},
    "leads out of it": lambda: {"a.zip": zipped({"/tmp/w1.py": ""})},
    "is a link": lambda: {"a.zip": zipped({link(): "../s02/w1.py"})},
    "past the limits": lambda: {"a.zip": zipped({"w1.ipynb": bytes(101 * 2**20)})},
    "zip nested": lambda: {"a.zip": nested(3)},
    "folders nested": lambda: {"a/" * 3000 + "w1.py": ""},
    "more than 5000": lambda: {f"{number}.txt": "" for number in range(5001)},
}


@pytest.mark.parametrize("words", BAD)
def test_a_bad_archive_refuses_only_its_student(tmp_path, words):
    members = {f"s01/{name}": content for name, content in BAD[words]().items()}
    bad, good = read_zip(tmp_path, members | {"s02/w1.py": "2"}).submissions
    assert words in bad.problem
    with pytest.raises(UserError, match=words):
        bad.read()
    assert good.problem is None and good.read().files[0].text == "2"


def test_a_link_on_disk_is_not_followed(tmp_path):
    read_folder(tmp_path, {"s01/h1.py": "1", "s02/w1.py": "2"})
    (tmp_path / "class/s01/w1.py").symlink_to("../s02/w1.py")
    (tmp_path / "class/s03").symlink_to("s02")
    first, _, third = read_class(tmp_path / "class").submissions
    assert first.read().skipped == [("w1.py", "it is a link, and links are not followed")]
    assert "only a link" in third.problem


@pytest.mark.parametrize("content", [b"words", zipped({}), zipped({"a.pdf": ""})])
def test_a_download_without_submissions(tmp_path, content):
    (tmp_path / "download.zip").write_bytes(content)
    with pytest.raises(UserError, match="download.zip"):
        read_class(tmp_path / "download.zip")


def test_the_class_is_never_all_in_memory(tmp_path):
    (tmp_path / "download.zip").write_bytes(zipped({f"s{n}/w1.py": "#" * 500_000 for n in range(100)}))
    tracemalloc.start()
    read = sum(len(s.read().files[0].text) for s in read_class(tmp_path / "download.zip").submissions)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert read == 50_000_000 and peak < read / 5


NAMES = st.lists(st.sampled_from([*"aA. :*<\x1bß二", "con", "ss", "é", "e\u0301", "x" * 130]), max_size=4)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(names=st.sets(NAMES.map(lambda parts: "a" + "".join(parts)), min_size=2, max_size=6))
def test_any_names_give_safe_folders_that_stay_apart(tmp_path_factory, names):
    members = {f"{name}/w1.py": ascii(name) for name in names if name not in ("a:", "A:")} | {
        "con/w1.py": "0"
    }
    found = texts(read_zip(tmp_path_factory.getbasetemp(), members))
    assert sorted(files["w1.py"] for files in found.values()) == sorted(members.values())
    assert len({student.casefold() for student in found}) == len(members)
    for student in found:
        assert len(student.encode()) < 140 and student != "con"
        assert not set(student) & set(":*<\x1b") and student == student.strip(". ")


@settings(derandomize=True, deadline=None, max_examples=300)
@given(damage=st.dictionaries(st.integers(0, 10_000), st.integers(0, 255), min_size=1, max_size=4))
def test_a_damaged_zip_is_read_listed_or_refused(tmp_path_factory, damage):
    content = bytearray(zipped({zipfile.ZipInfo("a/w1.py"): "f = 7", zipfile.ZipInfo("é.py"): "f = 7"}))
    for position, value in damage.items():
        content[position % len(content)] = value
    found = read_zip(tmp_path_factory.getbasetemp(), {"s01/a.zip": bytes(content), "s02/w1.py": ""})
    if not found.submissions[0].problem:
        work = found.submissions[0].read()
        assert work.files or work.skipped
        assert {file.text for file in work.files} <= {"f = 7"}
