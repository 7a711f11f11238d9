import os
import tempfile

# The secret seed and downloaded data of whoever runs the tests stay out of them. Parallel workers
# inherit one folder, and so share the secret sheets.
if "PYTEST_XDIST_WORKER" not in os.environ:
    _user_folder = tempfile.TemporaryDirectory(prefix="tadpole-tests-")
    os.environ["XDG_DATA_HOME"] = _user_folder.name
os.environ.pop("TADPOLE_COURSE", None)
