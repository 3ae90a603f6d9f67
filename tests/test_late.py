"""The late policy, and the list of extensions."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.errors import UserError
from autograder.export.extensions import read_extensions
from autograder.export.late import Extension, Policy, days_late, lateness, read_policy
from autograder.export.people import Directory
from autograder.export.times import read_time

ZONE = ZoneInfo("America/New_York")
POLICY = read_policy("24 Sep 2026", "america/new york", "12,5%", "15 min", None)
TIMES = st.datetimes(datetime(2026, 1, 1), datetime(2027, 1, 1))
ZONES = st.sampled_from([UTC, ZONE, ZoneInfo("Asia/Kolkata"), ZoneInfo("Australia/Lord_Howe")])
SPANS = st.timedeltas(timedelta(), timedelta(days=20))


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=ZONE)


def test_the_options():
    assert Policy(at("2026-09-24 23:59"), 12.5, timedelta(minutes=15)) == POLICY


@pytest.mark.parametrize(
    "options, cause",
    [
        (("2026-09-24", None, "10", None, None), "no time zone"),
        (("2026-09-24", "EST", "10", None, None), "not a time zone"),
        (("2026-09-24 23:59 EST", "America/New_York", "10", None, None), "several meanings"),
        (("01/02/2026", "UTC", "10", None, None), "2026-01-02 or 2026-02-01"),
        (("2026-13-01", "UTC", "10", None, None), "not a date"),
        (("2026-09-24 00:00", "UTC", "10", None, None), "midnight"),
        (("2026-09-24", "UTC", None, None, None), "--per-day"),
        (("2026-09-24", "UTC", "0.1", None, None), "10% or 0.1%"),
        (("2026-09-24", "UTC", "10", "15", None), "15m"),
        ((None, None, "10", None, None), "--due"),
    ],
)
def test_doubtful_options_are_refused(options, cause):
    with pytest.raises(UserError, match=cause):
        read_policy(*options)


@pytest.mark.parametrize(
    "submitted, days, percent",
    [
        ("2026-09-25 00:14:59", 0, 0),
        ("2026-09-25 00:15:00", 1, 12.5),
        ("2026-09-26 00:14:00", 1, 12.5),
        ("2026-09-26 00:15:00", 2, 25),
        ("2026-10-24 12:00:00", 30, 100),
    ],
)
def test_each_day_begun_after_the_grace_counts(submitted, days, percent):
    late = lateness(POLICY, Extension(), at(submitted), None)
    assert (late.days, late.percent) == (days, percent)


def test_the_day_on_which_clocks_go_back_is_one_day():
    assert days_late(at("2026-11-01 23:59"), at("2026-10-31 23:59"), timedelta()) == 1


@given(TIMES, ZONES, ZONES, SPANS, SPANS)
def test_only_the_instant_matters_and_grace_never_harms(due, zone, other, delay, grace):
    due = due.replace(tzinfo=zone)
    submitted = due.astimezone(UTC) + delay
    days = days_late(submitted, due, timedelta())
    assert days_late(submitted.astimezone(other), due, timedelta()) == days
    assert abs(days - delay / timedelta(days=1)) < 1.05
    assert days_late(submitted, due, grace) <= days
    assert days_late(submitted, due, delay) == 0


@given(SPANS, SPANS)
def test_an_extension_never_harms(delay, extra):
    submitted = POLICY.due + delay
    extended = lateness(POLICY, Extension(POLICY.due + extra), submitted, True)
    assert 0 <= extended.percent <= lateness(POLICY, Extension(), submitted, True).percent <= 100


def test_without_a_time_only_the_flag_or_the_staff_can_tell():
    assert lateness(POLICY, Extension(), None, False).days == 0
    assert lateness(POLICY, Extension(), None, None).days is None
    assert lateness(POLICY, Extension(at("2026-10-01 12:00")), None, True).days is None
    assert lateness(POLICY, Extension(days_late=2), None, True).percent == 25
    assert lateness(POLICY, Extension(waived=True), None, True).days == 0


SPELLINGS = ["%Y-%m-%d %H:%M", "%Y/%m/%dT%H:%M:%S", "%d.%m.%Y %H:%M", "%b %d, %Y %I:%M %p"]


@given(TIMES, st.sampled_from([*SPELLINGS, "%A, %d %B %Y, %I:%M %p", "%d-%b-%y %H:%M"]))
def test_a_time_reads_back(time, spelling):
    assert read_time(f"{time:{spelling}}", "") == time.replace(second=0, microsecond=0)


def extensions(tmp_path, text, encoding="utf-8"):
    people = Directory()
    people.add("jose_7", ["jose_7", "007"], ["José Núñez"])
    people.add("ana_8", ["ana_8"], ["Ana Li"])
    people.add("ana_9", ["ana_9"], ["Ana Li"])
    (tmp_path / "list.csv").write_bytes(text.encode(encoding))
    return read_extensions(tmp_path / "list.csv", POLICY, people)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "student,due\njose_7,2026-09-26 23:59\n",
        "Extensions;;\r\n;;\r\nName;Reason;New Due Date\r\nNúñez, José;ill;26.09.2026\r\n;;\r\n",
        "ID\tDays\n7\t2,0\n",
        'student, due\nJOSE_7, "Sep 26, 2026 11:59 PM"',
        "student,due\njose_7,9/26/26\njose_7,26/09/2026\n",
        "student,due\njose_7,2026-09-27T03:59:00Z\n",
        "student,due\njose_7,46291\n",
        "student,extension\njose_7,48 hours\n",
    ],
)
def test_a_list_as_spreadsheets_save_it(tmp_path, text, encoding):
    assert extensions(tmp_path, text, encoding) == {"jose_7": Extension(at("2026-09-26 23:59"))}


@pytest.mark.parametrize(
    "line, cause",
    [
        ("jose7,2026-09-26,", "line 2: no student .* Did you mean jose_7"),
        ("Ana Li,2026-09-26,", "may be ana_8 or ana_9"),
        ("jose_7,10/11/2026,", "may be 2026-10-11 or 2026-11-10"),
        ("jose_7,soon,", "not a date"),
        ("jose_7,2025-09-26,", "before --due"),
        ("jose_7,2062-09-26,", "more than a year"),
        ("jose_7,,a few", "not a length of time"),
        (",,2", "names no student"),
        ("jose_7,,", "gives no date"),
        ("jose_7,2026-09-26,3", "Keep one"),
        ("jose_7,,1\njose_7,,2", "line 3: .* different line"),
    ],
)
def test_a_doubtful_line_is_refused(tmp_path, line, cause):
    with pytest.raises(UserError, match=cause):
        extensions(tmp_path, f"student,due,days\n{line}\n")
