"""Pair each submission with its row in the LMS's export."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.errors import UserError
from autograder.export.formats import Person
from autograder.export.people import Directory
from autograder.export.roster import Roster
from autograder.gradebook import Standing

MATCHED_BY_KEY = ("canvas", "moodle", "blackboard")  # a Brightspace download has only names


@dataclass(frozen=True)
class Matches:
    rows: dict[str, Person]  # by student
    unmatched: dict[str, str]  # student: why
    missing: list[Person]  # no submission can be theirs


def match_students(everyone: list[Standing], roster: Roster, by_hand: Sequence[str]) -> Matches:
    people = {str(person.row.line): person for person in roster.people}
    keys, directory = Directory(), Directory()
    for line, person in people.items():
        keys.add(line, [person.key], [])
        mailboxes = [each.partition("@")[0] for each in person.ids if "@" in each]
        directory.add(line, [*person.ids, *mailboxes], [person.name])
    if any(each.lms == "brightspace" for each in everyone) and not directory.names and not by_hand:
        raise UserError(
            f"{roster.sheet.path} has no names, and a Brightspace download has nothing else. "
            "Export the grades again with Last Name and First Name."
        )
    chosen = dict(_read_pair(pair, everyone, directory) for pair in by_hand)

    def candidates(standing: Standing) -> set[str]:
        if standing.student in chosen:
            return {chosen[standing.student]}
        if standing.lms == roster.lms and standing.lms in MATCHED_BY_KEY:
            return keys.with_id(standing.lms_id)
        # These systems' numbers mean nothing elsewhere, and could be someone else's id by chance.
        private = standing.lms in ("canvas", "moodle", "brightspace")
        by_id = set() if private else directory.with_id(standing.student, standing.lms_id)
        return by_id or directory.with_name(standing.name or standing.student)

    options = {standing.student: candidates(standing) for standing in everyone}
    claims: dict[str, list[str]] = defaultdict(list)
    for student, lines in options.items():
        for line in lines if len(lines) == 1 else ():
            if student in chosen or line not in chosen.values():
                claims[line].append(student)
    rows = {students[0]: people[line] for line, students in claims.items() if len(students) == 1}
    unmatched = {
        student: _why(student, [people[line] for line in sorted(lines)])
        for student, lines in options.items()
        if student not in rows
    }
    possible = set().union(*options.values())
    return Matches(rows, unmatched, [each for line, each in people.items() if line not in possible])


def _why(student: str, fits: list[Person]) -> str:
    ids = " and ".join(person.ids[0] for person in fits)
    causes = ["No row of the LMS's file fits", f"Another submission fits the row of {ids} too"]
    cause = causes[len(fits)] if len(fits) < 2 else f"The rows of {ids} all fit"
    return f'{cause}: say whose it is with --match "{student}=ID".'


def _read_pair(pair: str, everyone: list[Standing], directory: Directory) -> tuple[str, str]:
    student, _, known_as = pair.rpartition("=")
    if not any(standing.student == student for standing in everyone):
        raise UserError(f"--match {pair!r}: write STUDENT=ID, with a student of grades.csv.")
    if len(lines := directory.with_id(known_as)) != 1:
        raise UserError(f"--match {pair!r}: {len(lines)} rows of the LMS's file have that id.")
    return student, lines.pop()
