-- Format 1. Every later release must open it: a change here needs a new number and a migration.

-- The homework as it was at the last `grade`, so that marking and export need no course.
CREATE TABLE homework (
    name TEXT NOT NULL,
    title TEXT NOT NULL,
    release TEXT NOT NULL,
    checks TEXT NOT NULL  -- the digest of all on the staff's side that could change a result
);
CREATE TABLE exercises (name TEXT PRIMARY KEY, position INTEGER NOT NULL, points REAL NOT NULL);
CREATE TABLE questions (
    name TEXT PRIMARY KEY,
    position INTEGER NOT NULL,
    prompt TEXT NOT NULL,
    model_answer TEXT NOT NULL
);
CREATE TABLE items (  -- of the rubric
    id INTEGER PRIMARY KEY,
    question TEXT NOT NULL,
    position INTEGER,  -- NULL once the course has dropped the item
    text TEXT NOT NULL,
    course_points REAL NOT NULL,
    edited_points REAL  -- set in the marking page, and then it wins
);

-- Each student's latest attempt.
CREATE TABLE students (
    student TEXT PRIMARY KEY,
    page TEXT NOT NULL,  -- the file name under feedback/
    folded_page TEXT NOT NULL UNIQUE,  -- that name as a case-insensitive disk sees it
    name TEXT NOT NULL DEFAULT '',
    lms TEXT NOT NULL DEFAULT '',
    lms_id TEXT NOT NULL DEFAULT '',
    submitted_at TEXT,  -- ISO 8601, with an offset if the download gave one
    flagged_late INTEGER NOT NULL DEFAULT 0,
    attempt TEXT NOT NULL DEFAULT '',  -- the digest of its code, words and time
    fingerprint TEXT NOT NULL DEFAULT '',  -- the digest of all that was read
    file TEXT NOT NULL DEFAULT '',
    release TEXT NOT NULL DEFAULT '',
    status TEXT NOT NULL DEFAULT '',  -- why there is no program
    notes TEXT NOT NULL DEFAULT '[]',  -- a JSON list of sentences
    program TEXT NOT NULL DEFAULT '',
    run_all INTEGER NOT NULL DEFAULT 0,
    fault TEXT NOT NULL DEFAULT ''  -- why the last try at grading the program failed
);
CREATE INDEX students_by_program ON students (program);
CREATE TABLE downloads (  -- the attempt that each folder, zip or file held when it was last read
    student TEXT NOT NULL,
    source TEXT NOT NULL,
    attempt TEXT NOT NULL,
    PRIMARY KEY (student, source)
) WITHOUT ROWID;
CREATE TABLE programs (
    digest TEXT PRIMARY KEY,
    code TEXT NOT NULL  -- JSON: {"cells": [[number, source], ...], "helpers": {path: text}}
);

-- Finished results. They are added, and never changed or removed.
CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    program TEXT NOT NULL,
    checks TEXT NOT NULL,
    run_all INTEGER NOT NULL,
    UNIQUE (program, checks, run_all)
);
CREATE TABLE outcomes (
    result INTEGER NOT NULL,
    exercise TEXT NOT NULL,
    verdict TEXT NOT NULL,
    PRIMARY KEY (result, exercise)
) WITHOUT ROWID;
CREATE TABLE verdicts (  -- shared by everyone whose exercise came out the same
    digest TEXT PRIMARY KEY,
    cases TEXT NOT NULL  -- a JSON list of objects with the keys in results.CASE_FIELDS
);

-- Written answers. Students who wrote the same words share an answer, and so its mark.
CREATE TABLE answers (
    id TEXT PRIMARY KEY,
    question TEXT NOT NULL,
    marked INTEGER NOT NULL DEFAULT 0,
    stale TEXT NOT NULL DEFAULT '',  -- why the mark needs another look
    comment TEXT NOT NULL DEFAULT '',
    text TEXT NOT NULL,
    earlier_text TEXT NOT NULL DEFAULT ''  -- the words that a stale mark was given for
);
CREATE INDEX answers_by_question ON answers (question, id, marked, stale);
CREATE TABLE ticks (
    answer TEXT NOT NULL,
    item INTEGER NOT NULL,
    PRIMARY KEY (answer, item)
) WITHOUT ROWID;
CREATE TABLE written (  -- no row for a blank answer
    student TEXT NOT NULL,
    question TEXT NOT NULL,
    answer TEXT NOT NULL,
    plots TEXT NOT NULL,  -- a JSON list of digests
    PRIMARY KEY (student, question)
) WITHOUT ROWID;
CREATE INDEX written_by_answer ON written (answer);
CREATE TABLE plots (digest TEXT PRIMARY KEY, png BLOB NOT NULL);

CREATE TABLE overrides (
    student TEXT NOT NULL,
    part TEXT NOT NULL,  -- an exercise or a question
    points REAL NOT NULL,
    reason TEXT NOT NULL,
    work TEXT NOT NULL,  -- the program or the answer that it was given for
    PRIMARY KEY (student, part)
) WITHOUT ROWID;

-- What the last finished run reported, and how each run differed from the one before.
CREATE TABLE reported (
    student TEXT PRIMARY KEY,
    status TEXT NOT NULL,
    points TEXT NOT NULL,  -- a JSON object: the checks' points by exercise
    program TEXT NOT NULL,
    checks TEXT NOT NULL
);
CREATE TABLE moves (
    run_at TEXT NOT NULL,
    student TEXT NOT NULL,
    was TEXT NOT NULL,
    now TEXT NOT NULL,
    reason TEXT NOT NULL
);
