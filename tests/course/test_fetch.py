import hashlib
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from grader.cli.main import main
from grader.course.datasets import DataFolder

ROOT = Path(__file__).parents[2]
REAL = b'"id";"y";"note"\n"96;434";1.50;NA\n"a,b";0;""\n'
NORMALISED = 'id,y,note\n96;434,1.50,NA\n"a,b",0,\n'


@pytest.fixture(autouse=True)
def own_user_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("grader.course.datasets.user_folder", lambda: tmp_path / "user")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def source(tmp_path):
    (tmp_path / "source").mkdir()
    (tmp_path / "source" / "Real.csv").write_bytes(REAL)
    return tmp_path / "source"


@pytest.fixture
def port(source):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=source)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server.server_port
        server.shutdown()


def course_at(folder, port):
    (folder / "data").mkdir()
    (folder / "course.toml").write_text('title = "Sample"\n')
    (folder / "data" / "sample.csv").write_text("id,y,note\nx,0,\n")
    (folder / "data" / "datasets.toml").write_text(
        f'[sample.download]\nurl = "http://127.0.0.1:{port}/Real.csv"\n'
        f'sha256 = "{hashlib.sha256(REAL).hexdigest()}"\nseparator = ";"\n'
    )
    return DataFolder(folder / "data")


def fetch(course, *options):
    return CliRunner().invoke(main, ["data", "fetch", "--course", str(course), *map(str, options)])


def test_a_download_replaces_the_stand_in_and_happens_once(tmp_path, port, source):
    data = course_at(tmp_path, port)
    assert data.load("sample").stand_in
    assert "fetched and verified" in fetch(tmp_path).output
    assert not data.load("sample").stand_in
    assert data.download_path("sample").read_bytes() == NORMALISED.encode()
    (source / "Real.csv").unlink()
    assert "already here" in fetch(tmp_path).output


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_folder_gives_the_same_file(tmp_path, port, source, line_end):
    data = course_at(tmp_path, port)
    (source / "Real.csv").write_bytes(REAL.replace(b"\n", line_end))
    assert fetch(tmp_path, "--from", source).exit_code == 0
    assert data.load("sample").csv == NORMALISED


@pytest.mark.parametrize("from_folder", [False, True])
def test_an_altered_file_is_refused(tmp_path, port, source, from_folder):
    data = course_at(tmp_path, port)
    (source / "Real.csv").write_bytes(REAL.replace(b"1.50", b"1.5"))
    result = fetch(tmp_path, *(["--from", source] if from_folder else []))
    assert result.exit_code == 2
    assert "wrong checksum" in result.output
    assert data.load("sample").stand_in


def test_a_missing_file_is_named(tmp_path, port, source):
    course_at(tmp_path, port)
    (source / "Real.csv").unlink()
    assert "the server answered 404" in fetch(tmp_path).output
    assert "Real.csv cannot be read" in fetch(tmp_path, "--from", source).output


def test_without_a_network_it_says_what_to_do(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        course_at(tmp_path, deaf.getsockname()[1])
        result = fetch(tmp_path)
    assert result.exit_code == 2
    assert "the connection failed" in result.output
    assert "grade data fetch --from" in result.output


def test_the_real_data_sets_have_the_columns_of_their_stand_ins():
    originals = ROOT.parent / "shared" / "data"
    if not originals.is_dir():
        pytest.skip("the real chimpanzee and Trolley files are not beside the repository")
    assert fetch(ROOT, "--from", originals).exit_code == 0
    data = DataFolder(ROOT / "data")
    for name, original in [("chimpanzees", "chimpanzees.csv"), ("trolley", "Trolley.csv")]:
        real = pd.read_csv(data.download_path(name))
        pd.testing.assert_frame_equal(real, pd.read_csv(originals / original, sep=";"))
        pd.testing.assert_series_equal(real.dtypes, pd.read_csv(data.path / f"{name}.csv").dtypes)
