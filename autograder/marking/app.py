"""The marking page's routes. Every address starts with the token, so there is no other way in."""

import secrets
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from flask import Blueprint, Flask, Response, abort, current_app, redirect, request, url_for
from flask.typing import ResponseReturnValue
from jinja2 import ChoiceLoader, PackageLoader

from autograder.errors import EngineFault, UserError
from autograder.gradebook import Gradebook, marks, open_gradebook, read_outline
from autograder.gradebook.standing import standing_of
from autograder.marking.queue import view
from autograder.reports.pages import TEMPLATES

PAGES = TEMPLATES.overlay(
    loader=ChoiceLoader([PackageLoader("autograder.marking"), PackageLoader("autograder.reports")])
)
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}

routes = Blueprint("marking", __name__, static_folder="static")


def make_app(folder: Path, token: str, changed: Callable[[], None]) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(FOLDER=folder, TRUSTED_HOSTS=["127.0.0.1", "localhost"])
    app.register_blueprint(routes, url_prefix=f"/{token}")

    @app.before_request
    def require_token() -> ResponseReturnValue | None:
        if secrets.compare_digest(request.path.split("/")[1].encode(), token.encode()):
            return None
        return _refusal("Open the link that `autograder mark` printed when it last started.", 403)

    @app.after_request
    def finish(response: Response) -> Response:
        if request.method == "POST" and response.status_code < 400:
            changed()
        response.headers.update(HEADERS)
        return response

    app.register_error_handler(UserError, lambda error: _refusal(str(error), 400))
    app.register_error_handler(EngineFault, lambda error: _refusal(str(error), 503))
    return app


def _refusal(message: str, status: int) -> Response:
    return Response(message, status, mimetype="text/plain")


def _book() -> AbstractContextManager[Gradebook]:
    return open_gradebook(current_app.config["FOLDER"], check=False)


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise UserError(f"{text!r} is not a number of points.") from None


@routes.get("/")
def marking_page() -> str:
    with _book() as book:
        return PAGES.get_template("marking.html").render(title=read_outline(book).title)


@routes.route("/view", methods=["GET", "POST"])
def show() -> dict[str, Any]:
    """Save what the form holds, if anything, and then make the move."""
    question, answer = request.args.get("question", ""), request.args.get("answer", "")
    with _book() as book:
        if request.method == "POST":
            with book.transaction():
                _save(book, answer)
        return view(book, question, answer, request.args.get("move", "stay"))


def _save(book: Gradebook, answer: str) -> None:
    form = request.form
    if "points" in form:
        marks.set_item_points(book, form.get("item", 0, type=int), _number(form["points"]))
        return
    if not book.row("SELECT 1 FROM answers WHERE id = ?", answer):
        raise UserError("There is no such answer. Reload the page.")
    for field, met in (("tick", True), ("untick", False)):
        for item in form.getlist(field, type=int):
            marks.tick(book, answer, item, met)
    if "confirm" in form:
        marks.confirm(book, answer)
    if "comment" in form:
        marks.set_comment(book, answer, form["comment"], form["replaces"])


@routes.get("/plots/<digest>.png")
def plot(digest: str) -> Response:
    with _book() as book:
        found = book.row("SELECT png FROM plots WHERE digest = ?", digest) or abort(404)
    return Response(found["png"], mimetype="image/png")


@routes.route("/overrides", methods=["GET", "POST"])
def overrides_page() -> ResponseReturnValue:
    student, problem = request.args.get("student", ""), ""
    with _book() as book:
        if request.method == "POST":
            form = request.form
            try:
                points = _number(form["points"]) if form["points"].strip() else None
                marks.override(book, student, form["part"], points, form["reason"])
                return redirect(url_for(".overrides_page", student=student), 303)
            except UserError as error:
                problem = f"Not saved. {error}"
        outline = read_outline(book)
        names = dict(map(tuple, book.rows("SELECT student, name FROM students ORDER BY student")))
        if student and student not in names:
            problem = f"No student has the id {student!r}. Choose one from the list."
        page = PAGES.get_template("overrides.html").render(
            title=outline.title,
            names=names,
            standing=standing_of(book, outline, student) if student in names else None,
            overrides=book.rows("SELECT * FROM overrides"),
            problem=problem,
            form=request.form,
        )
    return page, 400 if problem else 200
