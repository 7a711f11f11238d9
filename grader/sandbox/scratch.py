"""A child's own folder: `work` is where it starts, and `home` takes the libraries' caches."""

import shutil
import tempfile
from pathlib import Path


def make_scratch(root: Path) -> Path:
    scratch = Path(tempfile.mkdtemp(prefix="child-", dir=root))
    (scratch / "work").mkdir()
    (scratch / "home").mkdir()
    return scratch


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
