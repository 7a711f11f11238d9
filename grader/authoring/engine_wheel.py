"""A wheel of the engine without any course, made from the files of the running copy."""

import base64
import hashlib
import io
import re
import tomllib
import zipfile
from collections.abc import Mapping
from importlib.metadata import Distribution, distribution

from grader.locations import BUNDLED_COURSE, PACKAGE, TEMPLATES

# Not the long description: a README may quote a solution.
_FIELDS = ("Summary", "Requires-Python", "License-Expression")
_WHEEL = "Wheel-Version: 1.0\nGenerator: tadpole-grader\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def engine_wheel() -> tuple[str, bytes]:
    """Its file name and content. The version ends in a digest of the code, so pip sees every update."""
    installed, files = distribution("tadpole-grader"), _engine_files()
    fields = [f"{field}: {value}" for field in _FIELDS for value in installed.metadata.get_all(field, [])]
    fields += [f"Requires-Dist: {requirement}" for requirement in _requirements(installed)]
    build = hashlib.sha256(repr((fields, files)).encode()).hexdigest()[:8]
    version = f"{installed.version.partition('+')[0]}+engine.h{build}"
    head = ["Metadata-Version: 2.4", "Name: tadpole-grader", f"Version: {version}", "License-File: LICENSE"]
    about = {
        "METADATA": "\n".join([*head, *fields, ""]),
        "WHEEL": _WHEEL,
        "entry_points.txt": installed.read_text("entry_points.txt") or "",
        "licenses/LICENSE": installed.read_text("licenses/LICENSE") or "",
    }
    info = f"tadpole_grader-{version}.dist-info"
    files |= {f"{info}/{name}": text.encode() for name, text in about.items()}
    record = [f"{name},sha256={_checksum(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return f"tadpole_grader-{version}-py3-none-any.whl", zipped(files)


def zipped(files: Mapping[str, bytes]) -> bytes:
    """The same bytes for the same files. Those that start with #! are executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, whose permissions these are
            member.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _requirements(installed: Distribution) -> list[str]:
    """An editable install's metadata is as old as the install, while its code is the checkout's."""
    if (project := BUNDLED_COURSE / "pyproject.toml").is_file():
        return tomllib.loads(project.read_text(encoding="utf-8"))["project"]["dependencies"]
    return [requirement for requirement in installed.requires or [] if "extra ==" not in requirement]


def _engine_files() -> dict[str, bytes]:
    code = {
        path.relative_to(PACKAGE).as_posix(): path for path in [*PACKAGE.rglob("*.py"), PACKAGE / "py.typed"]
    }
    code = {name: path for name, path in code.items() if not name.startswith(("_course/", "_templates/"))}
    templates = {
        f"_templates/{path.relative_to(TEMPLATES).as_posix()}": path for path in TEMPLATES.rglob("*")
    }
    return {
        f"grader/{name}": path.read_bytes()
        for name, path in sorted((code | templates).items())
        if path.is_file() and not re.search(r"/\.|__pycache__", f"/{name}")
    }


def _checksum(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
