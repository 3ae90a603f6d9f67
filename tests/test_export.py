"""From a made-up download and gradebook export to the filled-in import file, for each LMS."""

import zipfile

import pytest

from autograder.errors import UserError
from autograder.export import export_grades
from autograder.export.late import read_policy
from autograder.gradebook import open_gradebook, override
from tests.export_support import FULL, HALF, finals, graded
from tests.intake_support import write
from tests.support import autograder

ZONE = "America/New_York"
POLICY = read_policy("2026-09-24 23:59", ZONE, "10", "15m", ZONE)
OPTIONS = ["--due", "2026-09-24 23:59", "--zone", ZONE, "--per-day", "10"]


def fill(out, template, grades, encoding="utf-8", **options):
    """Export, and require the template with `grades` in its {} cells, byte for byte."""
    path = out.parent / "lms.csv"
    path.write_bytes(template.replace("{}", "").encode(encoding))
    lines = export_grades(out, path, **options)
    assert (out / "export/import.csv").read_bytes() == template.format(*grades).encode(encoding)
    return "\n".join(lines)


def pages(out):
    with zipfile.ZipFile(out / "export/feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,HW 10 (7),Homework 1 (8),Current Score\r\n"
    ",,,,,,Manual Posting,\r\n"
    "    Points Possible,,,,,5.00,20.00,(read only)\r\n"
    '"Núñez, José",101,0071,jn1,A,4.50,{},90.00\r\n'
    '"Núñez, José",102,0072,jn2,"A, ""late""",EX,{},\r\n'
    '"Wu, Bo",103,0073,bw,A,,{},\r\n'
    '"Cut, Cy",104,0074,cc,A,,3.00,\r\n'
    '"Gone, Al",105,0075,ag,A,,,\r\n'
)


@pytest.fixture(scope="module")
def canvas(tmp_path_factory):
    files = {
        "núñezjosé_101_9001_hw1.ipynb": FULL,
        "núñezjosé_102_9002_hw1.ipynb": FULL,
        "núñezjosé_102_9012_hw1-1.ipynb": HALF,
        "wubo_LATE_103_9003_hw1.ipynb": FULL,
        "cutcy_104_9004_hw1.ipynb": FULL[:500],
        "dropped_106_9006_hw1.ipynb": FULL,
    }
    return graded(tmp_path_factory.mktemp("canvas"), files)


def test_canvas(canvas, tmp_path):
    said = fill(canvas, CANVAS, ["20", "12", ""], policy=POLICY)
    for words in [
        "says LATE but not when",
        "cutcy_104 (corrupt)",
        "dropped_106: No row",
        "Gone, Al",
    ]:
        assert words in said
    assert "scaled from 10" in said
    assert [finals(canvas)[each]["total"] for each in ("wubo_103", "cutcy_104", "105")] == [""] * 3

    write(tmp_path, {"late.csv": "student,submitted\nbw,2026-09-26 08:00\n"})
    fill(canvas, CANVAS, ["20", "12", "16"], policy=POLICY, extensions=tmp_path / "late.csv")
    assert "2 days late" in pages(canvas)["wubo_LATE_103_9003_hw1-feedback.html"]
    assert "flags 1 as LATE" in fill(canvas, CANVAS, ["20", "12", "20"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator, mark", [(";", ","), ("\t", "."), (";", ".")])
def test_the_import_is_saved_as_the_export_was(canvas, encoding, separator, mark):
    table = 'student|id|hw1 (8)|x\nPoints Possible||12~50|\nNúñez, José|101|{}|"a\nb"\nJ|102|"{}"'
    table = table.replace("|", separator).replace("~", mark)
    fill(canvas, table, [f"12{mark}5", f"7{mark}5"], encoding)


def test_a_title_and_empty_rows_are_left_out(canvas, tmp_path):
    write(tmp_path, {"a.csv": "Autumn grades,,\n\nStudent,ID,hw1 (8)\n,,\nJ,101.0\n\n"})
    export_grades(canvas, tmp_path / "a.csv")
    assert (canvas / "export/import.csv").read_text() == "Student,ID,hw1 (8)\nJ,101.0,10\n"


@pytest.mark.parametrize(
    "table, cause",
    [
        ("Student,ID,hw2 (8)\nJ,101,\n", "no column fits"),
        ("Student,ID,Essay (8)\nJ,101,4\n", "no column fits"),
        ("Student,ID,hw1 code (8),hw1 text (9)\nJ,101,,\n", "several columns fit"),
        ("Student,ID,Section\nJ,101,A\n", "no column that takes points"),
        ("Student,ID,hw1 (8)\nDoe, J,101,4\n", "line 2 has more cells"),
        ('Student,ID,hw1 (8)\n"J,101,\nK,102,\n', "never closed"),
        ('Student,ID,hw1 (8)\nPoints Possible,,"1,000"\nJ,101,\n', "points possible"),
        ("Student,ID,hw1 (8)\n", "no students"),
        ("a,b\n1,2\n", "no header row"),
        ("", "no header row"),
        ("PK\3\4", "Save the table as CSV"),
    ],
)
def test_a_doubtful_table_is_refused(canvas, tmp_path, table, cause):
    with pytest.raises(UserError, match=cause):
        export_grades(canvas, write(tmp_path, {"a.csv": table}) / "a.csv")


def test_a_named_column(canvas):
    fill(canvas, "Student,ID,hw1 (8),Lab (9)\nJ,101,,{}\n", ["10"], column="lab")


MOODLE = {
    "en": (
        'Identifier,"Full name","Email address",Status,Grade,"Maximum Grade",'
        '"Grade can be changed",'
        '"Last modified (submission)","Last modified (grade)","Feedback comments"\n'
        '"Participant 11","Zoë Li",z1@x.edu,Submitted,{},100.00,Yes,'
        '"Thursday, 24 September 2026, 9:26 PM",-,\n'
        '"Participant 12","Zoë Li",z2@x.edu,Submitted,{},100.00,Yes,'
        '"Friday, 25 September 2026, 12:15 AM",-,Hi\n'
        '"Participant 13","No One",n@x.edu,"No submission",,100.00,Yes,-,-,\n'
    ),
    "de": (
        'ID,"Vollständiger Name",E-Mail-Adresse,Status,Bewertung,Bestwertung,"Änderbar",'
        '"Zuletzt geändert (Abgabe)","Zuletzt geändert (Bewertung)"\n'
        'Teilnehmer/in11,"Zoë Li",z1@x.edu,Abgegeben,{},"100,00",Ja,'
        '"Donnerstag, 24. September 2026, 21:26","Montag, 5. Oktober 2026, 10:00"\n'
        'Teilnehmer/in12,"Zoë Li",z2@x.edu,Abgegeben,{},"100,00",Ja,'
        '"Freitag, 25. September 2026, 00:15",-\n'
    ),
}


@pytest.mark.parametrize("language", MOODLE)
def test_moodle(tmp_path, language):
    files = {
        "Zoë Li_11_assignsubmission_file/hw1.ipynb": HALF,
        "Zoë Li_12_assignsubmission_file/hw1.ipynb": HALF,
    }
    graded(tmp_path, files)
    out = graded(tmp_path, files | {"Zoë Li_12_assignsubmission_file/hw1.ipynb": FULL})
    fill(out, MOODLE[language], ["60", "90"], "utf-8-sig", policy=POLICY)
    assert "1 day late" in pages(out)["Zoë Li_12_assignsubmission_file_/hw1-feedback.html"]
    assert "grading worksheet" in "".join(export_grades(out, policy=POLICY))


def test_brightspace(tmp_path):
    files = {
        "index.html": "<html>",
        "501-77 - René Roy - Sep 24, 2026 926 PM/hw1.ipynb": HALF,
        "501-77 - René Roy - Sep 25, 2026 926 PM/hw1.ipynb": FULL,
        "502-77 - Ana Díaz - Sep 24, 2026 926 PM/hw1.ipynb": HALF,
    }
    table = (
        "OrgDefinedId,Last Name,First Name,HW1 Points Grade <Numeric MaxPoints:10 Weight:5>,"
        "End-of-Line Indicator\n#001,Roy,René,{},#\n#002,Díaz,Ana,{},#\n#003,Diaz,Ana,{},#\n"
    )
    out = graded(tmp_path, files)
    assert "#002 and #003 all fit" in fill(out, table, ["9", "", ""], policy=POLICY)
    fill(out, table, ["9", "", "6"], policy=POLICY, by_hand=["Ana Díaz_502=003"])
    assert "501-77 - René Roy - Sep 25, 2026 926 PM/hw1-feedback.html" in pages(out)
    refused = autograder("export", out, *OPTIONS, status=2)
    assert "no time zone" in refused.stderr and "--download-zone" in refused.stderr


def test_blackboard(tmp_path):
    files = {
        "HW 1_jn_attempt_2026-09-24-21-26-00_hw1.ipynb": HALF,
        "HW 1_jn_attempt_2026-09-27-21-26-00_hw1.ipynb": FULL,
        "HW 1_jn_attempt_2026-09-27-21-26-00.txt": "Name: José Núñez (jn)\n",
        "HW 1_jn2_attempt_2026-09-27-21-26-00_hw1.ipynb": HALF,
    }
    table = (
        '"Last Name"\t"First Name"\t"Username"\t"Total [Total Pts: up to 50 Score] |1"\t'
        '"HW 1 [Total Pts: 50 Score] |22"\r\n'
        '"Núñez"\t"José"\t"jn"\t""\t"{}"\r\n"Núñez"\t"José"\t"jn2"\t""\t"{}"\r\n'
    )
    out = graded(tmp_path, files)
    extensions = write(tmp_path, {"more.csv": "student,days\njn2,3\n"}) / "more.csv"
    fill(out, table, ["35", "30"], "utf-16", policy=POLICY, extensions=extensions)
    row = finals(out)["jn"]
    assert [row[key] for key in ("code", "written", "late_penalty", "total")] == [
        "8",
        "2",
        "3",
        "7",
    ]


def test_a_plain_folder_is_matched_by_any_id_but_never_twice(tmp_path):
    out = graded(tmp_path, {"JN1.ipynb": HALF, "bw.ipynb": FULL, "Bo Wu.ipynb": HALF})
    assert "Another submission fits" in fill(out, CANVAS, ["12", "", ""])


def test_nothing_unsettled_goes_out_as_a_number(tmp_path):
    files = {"=1+1.ipynb": FULL, "bo.ipynb": FULL, "cy.pdf": "%PDF"}
    out = graded(tmp_path, files, marked=False)
    with open_gradebook(out) as book:
        for question in ("gap", "gap_size"):
            override(book, "bo", question, 1, "Read on paper")
    before = (out / "gradebook.sqlite").read_bytes()
    assert "To mark: gap, gap_size" in autograder("export", out).stdout
    assert (out / "gradebook.sqlite").read_bytes() == before
    assert {
        key: (row["status"], row["code"], row["total"]) for key, row in finals(out).items()
    } == {
        "'=1+1": ("unmarked", "8", ""),
        "bo": ("final", "8", "10"),
        "cy": ("unsupported", "", ""),
    }
    assert set(pages(out)) == {"bo.html", "cy.html"}

    graded(tmp_path, files | {"bo.ipynb": FULL.replace(b"My view", b"Second thoughts")}, False)
    export_grades(out)
    assert (finals(out)["bo"]["status"], finals(out)["bo"]["total"]) == ("recheck", "")


def test_an_old_import_file_does_not_outlive_its_grades(canvas):
    fill(canvas, CANVAS, ["20", "12", "20"])
    with pytest.raises(UserError, match="what this command writes"):
        export_grades(canvas, canvas / "export/import.csv")
    export_grades(canvas)
    assert {path.name for path in (canvas / "export").iterdir()} == {
        "feedback.zip",
        "final_grades.csv",
    }
