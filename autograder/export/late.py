"""The late policy. It is applied to raw scores at each export, and never stored."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from autograder.errors import UserError
from autograder.export.sheet import read_number
from autograder.export.times import read_deadline, read_duration, read_zone
from autograder.reports.pages import count

DAY = timedelta(days=1)


@dataclass(frozen=True)
class Policy:
    due: datetime  # in the course's zone
    percent_per_day: float
    grace: timedelta = timedelta()
    download_zone: tzinfo | None = None  # for times of hand-in that have none


@dataclass(frozen=True)
class Extension:
    """What the staff say about one student."""

    due: datetime | None = None
    waived: bool = False
    submitted: datetime | None = None  # in place of the download's time
    days_late: int | None = None  # in place of any reckoning


@dataclass(frozen=True)
class Lateness:
    days: int | None = 0  # None when it cannot be known
    percent: float = 0
    explanation: str = ""


def read_policy(
    due: str | None, zone: str | None, per_day: str | None, grace: str | None, download: str | None
) -> Policy | None:
    """From the command's options."""
    if due is None:
        if per_day or grace or zone or download:
            raise UserError('A late policy needs its due time: --due "2026-09-24 23:59".')
        return None
    course_zone = read_zone(zone, "--zone") if zone else None
    time = read_deadline(due, "--due", course_zone)
    if time.tzinfo is None:
        raise UserError("--due has no time zone. Add one: --zone America/New_York.")
    percent = read_number((per_day or "").removesuffix("%"))
    if percent is None or percent > 100:
        raise UserError(
            "--due needs the percentage, from 0 to 100, that a day costs: --per-day 10."
        )
    if 0 < percent < 1 and "%" not in (per_day or ""):
        raise UserError(f"--per-day {per_day}: write {percent * 100:g}% or {percent:g}%.")
    return Policy(
        time.astimezone(course_zone or time.tzinfo),
        percent,
        read_duration(grace or "0", "--grace"),
        read_zone(download, "--download-zone") if download else None,
    )


def days_late(submitted: datetime, due: datetime, grace: timedelta) -> int:
    """Days begun since the grace ended. They follow the clock of `due`: one may have 25 hours."""
    handed_in = submitted.astimezone(UTC).replace(second=0, microsecond=0)
    end = due.astimezone(UTC) + grace
    if handed_in <= end:
        return 0
    by_the_clock = handed_in.astimezone(due.tzinfo) - end.astimezone(due.tzinfo)
    return max(math.ceil(by_the_clock / DAY), 1)


def lateness(
    policy: Policy, extension: Extension, submitted: datetime | None, flag: bool | None
) -> Lateness:
    """`flag` is whether the LMS calls the work late, or None if it does not say."""
    if extension.waived:
        return Lateness(explanation="Any late penalty is waived.")
    if extension.days_late is not None:
        return _charge(policy, extension.days_late, "As recorded by the staff")
    submitted = extension.submitted or submitted
    if submitted is None:
        if flag is False:
            return Lateness()
        cause = "The download says LATE but not when" if flag else "The download gives no time"
        return Lateness(None, 0, f"{cause}: give `submitted` or `days late` in --extensions.")
    if submitted.tzinfo is None:
        if policy.download_zone is None:
            raise UserError(
                "The times of hand-in have no time zone. Give the one that your LMS account shows "
                f"times in, such as --download-zone {getattr(policy.due.tzinfo, 'key', 'UTC')}."
            )
        submitted = submitted.replace(tzinfo=policy.download_zone)
    zone = policy.due.tzinfo
    due = (extension.due or policy.due).astimezone(zone)
    days = days_late(submitted, due, policy.grace)
    if not (days or extension.due):
        return Lateness()
    facts = f"Handed in {submitted.astimezone(zone):%Y-%m-%d %H:%M}, due {due:%Y-%m-%d %H:%M %Z}"
    return _charge(policy, days, facts + " with the extension" * bool(extension.due))


def _charge(policy: Policy, days: int, facts: str) -> Lateness:
    percent = min(days * policy.percent_per_day, 100)
    verdict = f"{count(days, 'day')} late, which costs {percent:g}% of the points earned"
    return Lateness(days, percent, f"{facts}: {verdict if days else 'on time'}.")
