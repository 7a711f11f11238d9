"""Where the package finds its own files, in a checkout or once installed."""

from pathlib import Path

from platformdirs import user_data_path

PACKAGE = Path(__file__).resolve().parent
_INSTALLED = (PACKAGE / "_templates").is_dir()

TEMPLATES = PACKAGE / "_templates" if _INSTALLED else PACKAGE.parent / "templates"
# The students' build of the engine has no such folder.
BUNDLED_COURSE = PACKAGE / "_course" if _INSTALLED else PACKAGE.parent


def user_folder() -> Path:
    """What outlives a checkout and is never committed: the secret seed and downloaded data."""
    return user_data_path("tadpole-grader", appauthor=False)
