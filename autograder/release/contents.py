"""Everything that a reader could get out of a file."""

import base64
import binascii
import contextlib
import gzip
import html
import io
import json
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator

from autograder.course.kit import Files
from autograder.release.packing import unzipped

BASE64 = re.compile(rb"[A-Za-z0-9+/]{60,}(?:\s[A-Za-z0-9+/]{60,})*(?:\s[A-Za-z0-9+/]+=*|=*)")
NOT_THAT_FORMAT = (ValueError, EOFError, OSError, zipfile.BadZipFile, tarfile.TarError, zlib.error)


def layers(path: str, content: bytes, seen: set[bytes]) -> Iterator[tuple[str, bytes]]:
    """The file and all that is packed in it, less what `seen` holds. Adds to `seen`."""
    if content in seen:
        return
    seen.add(content)
    yield path, content
    inner: Files = {}
    with contextlib.suppress(*NOT_THAT_FORMAT, lzma.LZMAError):
        inner = _members(path, content)
    for name, member in inner.items():
        yield from layers(f"{path} > {name}" if name else path, member, seen)


def _members(path: str, content: bytes) -> Files:
    if content.startswith(b"PK\3\4"):
        return unzipped(content)
    if content.startswith(b"\x1f\x8b"):
        return {"": gzip.decompress(content)}
    if content.startswith(b"\xfd7zXZ"):
        return {"": lzma.decompress(content)}
    if content[257:262] == b"ustar":
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            files = {entry.name: archive.extractfile(entry) for entry in archive}
            return {name: file.read() for name, file in files.items() if file}
    with contextlib.suppress(ValueError):
        return {"": "\n".join(_strings(json.loads(content))).encode(errors="replace")}
    embedded = {}
    for number, run in enumerate(BASE64.findall(content), 1):
        with contextlib.suppress(binascii.Error):
            embedded[f"base64 text {number}"] = base64.b64decode(run + b"==")
    if path.endswith(".html"):  # highlighting puts tags between the words of a line
        embedded[""] = html.unescape(re.sub(r"<[^<>]*>", "", content.decode())).encode()
    return embedded


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value.removesuffix("\n")
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
