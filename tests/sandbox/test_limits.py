"""Each cap stops code that goes past it, and the same code passes under a higher one."""

import sys
from pathlib import Path

import pytest

from grader.sandbox.launcher import ChildDied, Limits
from grader.sandbox.limits import MB

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these caps need Linux")

THREADS = "import threading\nfor _ in range(20): threading.Thread(target=threading.Event().wait).start()"
FILES = "for name in range(20): open(str(name), 'wb').write(bytes(2**18))"
DELETED_FILES = """
import tempfile
files = [tempfile.TemporaryFile(buffering=0) for _ in range(20)]
for file in files: file.write(bytes(2**18))
"""
CASES = {
    "memory": (Limits(memory=50 * MB), "bytearray(100 * 2**20)", "MemoryError"),
    "shared memory": (Limits(memory=50 * MB), "import mmap; mmap.mmap(-1, 100 * 2**20)", "allocate memory"),
    "file size": (Limits(file_size=MB), "open('a', 'wb').write(bytes(2**21))", "File too large"),
    "open files": (Limits(open_files=32), "[open(str(name), 'w') for name in range(50)]", "Too many open"),
    "threads": (Limits(threads=10), THREADS, "more than 10 threads"),
    "scratch size": (Limits(scratch_size=MB), FILES, "more than 1 MB"),
    "scratch files": (Limits(scratch_files=10), FILES, "more than 10 files"),
    "deleted files": (Limits(scratch_size=MB), DELETED_FILES, "more than 1 MB"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_cap(launch, run, name):
    limits, code, words = CASES[name]
    with pytest.raises(ChildDied) as failure:
        run(launch(confined=True, limits=limits).spawn(), code)
    assert words in failure.value.reason + failure.value.output
    assert run(launch(confined=True).spawn(), code + "\nresult = 1") == 1


def test_a_cap_holds_while_the_code_is_still_running(launch, run):
    with pytest.raises(ChildDied, match="more than 1 MB"):
        run(launch(confined=True, limits=Limits(scratch_size=MB)).spawn(), FILES + "\nwhile True: pass")


def test_a_deep_nest_of_folders_is_refused_and_removed(launch, run):
    with launch(confined=True).spawn() as child:
        folder = run(child, "import os; result = os.getcwd()")
        with pytest.raises(ChildDied, match="too deeply"):
            run(child, "for _ in range(2500): os.mkdir('a'); os.chdir('a')")
    assert not Path(folder).exists()
