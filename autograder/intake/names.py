"""Read who handed a file in, and when, from the name that an LMS gave it."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from dateutil import parser

MOODLE = re.compile(r"([^/]*?)_(\d+)_assignsubmission_[a-z]+(?:_?/|_|$)(.*)")
BRIGHTSPACE = re.compile(
    r"(\d+)-\d+ - ([^/]+?) - ((?:(?! - )[^/])*\d{4}(?:(?! - )[^/])*)(?:/| - )(.*)"
)
BLACKBOARD = re.compile(r"([^/]+?_[^/]+?)_attempt_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)")
CANVAS_IDS = re.compile(r"(?=_(LATE_|late_)?([1-9]\d{0,19})_([1-9]\d{0,19})_(.+))")
CANVAS_ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]+)_(\d{1,20})_(.+)")


@dataclass(frozen=True)
class Label:
    """What a file's name says."""

    lms: str
    lms_id: str
    name: str
    file: str  # the student's own name for it
    time: datetime | None = None
    late: bool = False
    upload: int = 0  # Canvas's attachment id, which grows with time

    @property
    def student(self) -> str:
        """The LMS's id keeps namesakes apart."""
        if self.lms in ("", "blackboard"):
            return self.lms_id
        return f"{self.name}_{self.lms_id}"


def plain(path: str) -> Label:
    first, slash, rest = path.partition("/")
    if slash:
        return Label("", first, "", rest)
    stem = re.sub(r"(?i)(?<=.)(\.ipynb|\.py|\.tar)?\.\w+$", "", first)
    return Label("", stem, "", first)


def moodle(path: str) -> Label | None:
    match = MOODLE.fullmatch(path)
    return Label("moodle", match[2], match[1], match[3]) if match else None


def brightspace(path: str) -> Label | None:
    if not (match := BRIGHTSPACE.fullmatch(path)):
        return None
    # A file name cannot hold a colon, so 9:26 is written 926.
    stamp = re.sub(r"(?i) (\d?\d)[_.]?(\d\d)\s*([AP]\.?M\.?)?$", r" \1:\2 \3", match[3])
    time = read_time(stamp) if re.search(r"[^\W\d]{3}|^\d{4}-", stamp) else None
    return Label("brightspace", match[1], match[2], match[4], time)


def blackboard(path: str) -> Label | None:
    """`lms_id` is still `<assignment>_<username>`. A receipt has no `file`."""
    if match := BLACKBOARD.fullmatch(path):
        with suppress(ValueError):
            time = datetime.strptime(match[2], "%Y-%m-%d-%H-%M-%S")
            return Label("blackboard", match[1], "", match[3] or "", time)
    return None


def canvas_readings(path: str) -> list[Label]:
    """Every way to read the name: the student's and the file's may both hold numbers."""
    if match := CANVAS_ANONYMOUS.fullmatch(path):
        return [Label("canvas", match[2], "anon", match[4], None, bool(match[1]), int(match[3]))]
    readings = [
        Label("canvas", ids[2], path[: ids.start()], ids[4], None, bool(ids[1]), int(ids[3]))
        for ids in CANVAS_IDS.finditer(path)
        if "/" not in path[: ids.start()] and not _is_date(ids[2], ids[3])
    ]
    return [reading for reading in readings if reading.late][:1] or readings


def _is_date(first: str, second: str) -> bool:
    return bool(re.fullmatch(r"20\d\d_\d\d?|\d\d?_\d\d?", f"{first}_{second}"))


def likeliest(readings: list[Label], usual_upload: int | None) -> Label:
    """One assignment's attachment ids lie close together, and are larger than user ids."""
    if usual_upload:
        return min(readings, key=lambda reading: abs(math.log(reading.upload / usual_upload)))
    return max(readings, key=lambda each: (each.upload > int(each.lms_id) > 99, -len(each.name)))


def read_time(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        time = parser.parse(text, tzinfos=lambda name, offset: offset)
        time.utcoffset()  # raises for an impossible offset
        return time
    return None
