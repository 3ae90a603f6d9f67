import base64
import subprocess
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from autograder.gradebook import mark_answer, open_gradebook
from autograder.marking.app import make_app
from tests.browser import open_browser
from tests.small_course import attempt, enter, read_standings
from tests.support import COMMAND, ENVIRONMENT, autograder, read_grades

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
MARKUP = "=1+1 <img src=x onerror=\"document.title='run'\">"
ANSWERS = {"adalind": "Right.", "boromir": "Right.", "cyrille": MARKUP, "dimitra": "Wrong."}


@pytest.fixture(scope="module")
def browser():
    with open_browser() as browser:
        yield browser


@pytest.fixture
def out(tmp_path):
    with open_gradebook(tmp_path, create=True) as book:
        for student, text in ANSWERS.items():
            enter(book, attempt(student, why=text, how="Somehow.", plots=(PIXEL,), name=MARKUP))
    return tmp_path


@contextmanager
def marking(folder):
    """Yields the link. The server is then killed, with no chance to save anything."""
    command = [*COMMAND, "mark", folder]
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.kill()


def visit(browser, link):
    page = browser.new_page()
    page.goto(link)
    return keys(page)


def keys(page, *presses):
    """Type with no pause, and only then wait for the page to catch up."""
    for press in presses:
        (page.keyboard.press if press in ("Enter", "Escape") else page.keyboard.type)(press)
    expect(page.locator("#saved")).to_have_text("Saved", timeout=30_000)
    return page


def written(out, question=0):
    return {student: each.written[question] for student, each in read_standings(out).items()}


def test_a_class_is_marked_by_keyboard_and_every_mark_outlives_the_server(browser, out):
    strokes = {"Right.": ["a"], MARKUP: ["2", "c", f"See {MARKUP}", "Escape"], "Wrong.": ["10"]}
    with marking(out) as link:
        assert link.startswith("http://127.0.0.1:")
        page = visit(browser, link)
        for _ in strokes:
            assert not any(student in page.content() for student in ANSWERS)
            expect(page.locator("img")).to_have_js_property("naturalWidth", 1)
            keys(page, *strokes[page.inner_text("#text")], "Enter")
        expect(page.locator("#shared")).to_have_text("4 students wrote this")
        keys(page, "1", "p", "1,5", "Enter")
        expect(page.locator("#finished")).to_be_visible()
        assert page.title() == "Marking · Sums"
    assert [score.points for score in written(out).values()] == [3, 3, 1, 0]
    assert {score.points for score in written(out, 1).values()} == {1.5}
    with marking(out) as link:
        page, seen = visit(browser, link), {}
        for _ in strokes:
            seen[page.inner_text("#text")] = page.inner_text("#score"), page.input_value("#comment")
            keys(page, "j")
    assert seen == {
        "Right.": ("3 / 3", ""),
        MARKUP: ("1 / 3", f"See {MARKUP}"),
        "Wrong.": ("0 / 3", ""),
    }


def test_keys_typed_ahead_of_the_server_reach_the_right_answers(browser, out):
    with marking(out) as link:
        page = visit(browser, link)
        page.evaluate(
            """() => { const real = fetch; window.fetch = async (...args) => {
                await new Promise((done) => setTimeout(done, 100)); return real(...args); }; }"""
        )
        keys(page, "1c", "one", "Enter", "Enter", "2c", "two", "Enter", "Enter", "ac", "three")
    found = {(score.points, score.comment) for score in written(out).values()}
    assert found == {(2, "one"), (1, "two"), (3, "three")}


def test_two_tabs_on_one_answer_lose_nothing(browser, out):
    with marking(out) as link:
        first, second = (keys(visit(browser, link), "l") for _ in range(2))
        keys(first, "c", "From one.", "Escape")
        keys(second, "c", "From two.", "Escape", "2")
        keys(first, "1")
    score = written(out, 1)["adalind"]
    assert (score.points, score.comment) == (3, "From one.\nFrom two.")


def test_a_mark_that_was_not_saved_says_so(browser, out):
    with marking(out) as link:
        page = visit(browser, link)
    page.keyboard.press("1")
    expect(page.locator("#problem")).to_contain_text("Not saved")
    expect(page.locator("#score")).to_have_text("not marked")


def test_a_changed_answer_comes_up_again_with_its_old_words(browser, out):
    with open_gradebook(out) as book:
        for student in ANSWERS:
            mark_answer(book, student, "why", [0])
        enter(book, attempt("dimitra", why="Better."))
    with marking(out) as link:
        page = visit(browser, link)
        expect(page.locator("#stale")).to_contain_text("It used to read: Wrong.")
        keys(page, "Enter")
    assert (written(out)["dimitra"].points, written(out)["dimitra"].stale) == (2, "")


def test_an_override_by_keyboard_reaches_the_outputs_without_a_regrade(browser, out):
    with marking(out) as link:
        page = visit(browser, link)
        page.keyboard.press("o")
        expect(page.locator("[name=student]")).to_be_focused()
        page.keyboard.type("cyrille\n")
        expect(page.locator("[name=part]")).to_be_focused()
        for text, key in (("tri", "Tab"), ("2.5", "Tab"), ("Copied the hint.", "Enter")):
            page.keyboard.type(text)
            page.keyboard.press(key)
        expect(page.get_by_text("the checks gave 4")).to_be_visible()
        assert page.locator("img").count() == 0
        deadline = time.monotonic() + 60
        while not (out / "grades.csv").exists() or read_grades(out)["cyrille"]["total"] != "6.5":
            assert time.monotonic() < deadline
            time.sleep(0.1)
    assert "Copied the hint." in (out / "feedback/cyrille.html").read_text()


def test_stopping_the_server_brings_the_outputs_up_to_date(out):
    command = [*COMMAND, "mark", out]
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as server:
        server.stdout.readline()
        with open_gradebook(out) as book:
            mark_answer(book, "dimitra", "why", [], "Read it again.")
        server.terminate()
        assert server.wait() == 0
    assert "Read it again." in (out / "feedback/dimitra.html").read_text()


def test_nothing_is_served_or_saved_without_the_token(out):
    app = make_app(out, "token", lambda: None)
    client = app.test_client()
    for rule in app.url_map.iter_rules():
        for path in (rule.rule.removeprefix("/token"), rule.rule.replace("token", "tökem")):
            assert client.get(path).status_code == client.post(path).status_code == 403
    assert client.get("/token/view").status_code == 200
    assert client.get("/token/view", headers={"Host": "school.example"}).status_code == 400
    assert "default-src 'self'" in client.get("/token/").headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    "form", [{"item": 1, "points": "nan"}, {"item": 1, "points": "two"}, {"tick": [1, 99]}]
)
def test_a_senseless_change_is_refused_whole(out, form):
    client, before = make_app(out, "token", lambda: None).test_client(), read_standings(out)
    answer = client.get("/token/view").json["answer"]["id"]
    assert client.post(f"/token/view?answer={answer}", data=form).status_code == 400
    assert read_standings(out) == before


def test_a_folder_without_grades_is_refused(tmp_path):
    assert "holds no grades" in autograder("mark", tmp_path, status=2).stderr
    assert list(tmp_path.iterdir()) == []
