"""Dates, zones and lengths of time, as people and LMSs write them."""

import re
from datetime import datetime, timedelta, tzinfo
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from autograder.errors import UserError
from autograder.export.sheet import read_number

EXAMPLE = "Write it like 2026-09-24 23:59."
NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d{1,4})([./-]) ?(\d\d?)\2 ?(\d{1,4})(?![\d:])")
ABBREVIATION = re.compile(r"\b(?![AP]M\b|UTC\b|GMT\b)[A-Z]{2,5}$")
MINUTES = re.compile(r"(?<=\d:)[0-5]\d(:[0-5]\d(\.\d+)?)?")
SPREADSHEET_EPOCH = datetime(1899, 12, 30)
UNITS = {"m": 1, "min": 1, "minute": 1, "h": 60, "hr": 60, "hour": 60, "d": 1440, "day": 1440}


def read_zone(name: str, where: str) -> ZoneInfo:
    wanted = name.strip().replace(" ", "_").casefold()
    # A name such as EST is a fixed offset, and would be an hour off for half of the year.
    for known in available_timezones():
        if known.casefold() == wanted and ("/" in known or known == "UTC"):
            return ZoneInfo(known)
    raise UserError(f"{where}: {name!r} is not a time zone. Give one like America/New_York or UTC.")


def read_duration(text: str, where: str) -> timedelta:
    match = re.fullmatch(r"(.{0,20}\d) *([a-z]+?)s?", text.strip().lower())
    if text.strip() == "0":
        return timedelta()
    if not match or match[2] not in UNITS or (amount := read_number(match[1])) is None:
        raise UserError(f"{where}: {text!r} is not a length of time, such as 15m, 2h or 1d.")
    if amount * UNITS[match[2]] > 366 * UNITS["day"]:
        raise UserError(f"{where}: {text!r} is more than a year. Correct it.")
    return timedelta(minutes=amount * UNITS[match[2]])


def read_time(text: str, where: str, zone: tzinfo | None = None) -> datetime:
    """Naive unless the text has an offset. A date alone means the last minute of that day."""
    text = " ".join(text.split())
    if re.fullmatch(r"[45]\d{4}([.,]\d+)?", text):  # a spreadsheet's count of days
        days = float(text.replace(",", "."))
        time = SPREADSHEET_EPOCH + timedelta(seconds=round(days * 86400))
        return time.replace(hour=23, minute=59) if days.is_integer() else time
    spelled = NUMERIC_DATE.sub(lambda date: _year_first(date, where), text[:100], count=1)
    # Parsing is slow. Without their minutes, a class's times are only a few hundred texts.
    minutes = MINUTES.search(spelled)
    parsed = _parse(MINUTES.sub("00", spelled, count=1))
    if parsed.date_obj is None or not 2000 < parsed.date_obj.year < 2200:
        raise UserError(f"{where}: {text!r} is not a date with a year. {EXAMPLE}")
    time = parsed.date_obj
    if minutes:
        time = time.replace(minute=int(minutes[0][:2]))
    elif parsed.period != "time":
        time = time.replace(hour=23, minute=59)
    local = zone and zone.utcoffset(time.replace(tzinfo=None))
    if time.tzinfo and ABBREVIATION.search(text) and time.utcoffset() != local:
        raise UserError(
            f"{where}: the zone in {text!r} has several meanings, or is not that of --zone on that "
            "day. Leave it out, or write an offset such as -04:00."
        )
    return time


def read_deadline(text: str, where: str, zone: tzinfo | None) -> datetime:
    time = read_time(text, where, zone)
    if time.tzinfo is None and (time.hour, time.minute) == (0, 0):
        raise UserError(
            f"{where}: midnight in {text!r} may be the start or the end of that day. "
            "Write 23:59 of the last day on which work is on time."
        )
    return time if time.tzinfo else time.replace(tzinfo=zone)


def _year_first(date: re.Match[str], where: str) -> str:
    first, mark, second, third = date.groups()
    if len(first) == 4:
        readings = {(first, second, third)}
    else:
        year = third if len(third) == 4 else f"20{third}"
        readings = {(year, second, first)} | (set() if mark == "." else {(year, first, second)})
    days = {f"{year}-{month:0>2}-{day:0>2}" for year, month, day in readings if int(month) <= 12}
    if len(days) != 1:
        problem = f"may be {' or '.join(sorted(days))}" if days else "is not a date"
        raise UserError(f"{where}: {date[0]!r} {problem}. {EXAMPLE}")
    return days.pop()


@cache
def _parse(text: str) -> Any:
    """dateparser knows the month names of every language that Moodle is translated into."""
    from dateparser.date import DateDataParser

    settings = {"PARSERS": ["absolute-time"], "STRICT_PARSING": True, "RETURN_TIME_AS_PERIOD": True}
    if re.search(r"\d{4}-\d\d-\d\d", text):
        settings["DATE_ORDER"] = "YMD"
    return DateDataParser(settings=settings).get_date_data(text)
