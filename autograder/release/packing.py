"""Bytes that depend on the content alone, so that a release can be repeated exactly."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import jinja2

from autograder.course.kit import Files

SHIPPED = Path(__file__).with_name("shipped")


def under(folder: str, files: Files) -> Files:
    return {f"{folder}/{path}": content for path, content in files.items()}


def zipped(files: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in sorted(files.items()):
            entry = zipfile.ZipInfo(path)  # dated 1980
            entry.create_system = 3  # Unix, or the mode would not count
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def unzipped(content: bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {entry.filename: archive.read(entry) for entry in archive.infolist()}


def as_json(document: Any) -> bytes:
    return (json.dumps(document, indent=1, sort_keys=True) + "\n").encode()


def shipped(name: str, /, **fields: object) -> bytes:
    """A file of shipped/, with its `{{ fields }}` filled in."""
    text = (SHIPPED / name).read_text(encoding="utf-8")
    template = jinja2.Template(text, keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
    return template.render(fields).encode()
