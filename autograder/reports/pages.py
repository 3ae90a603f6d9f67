"""The template engine that all pages share. It escapes every value."""

import re
from base64 import b64encode
from functools import lru_cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

MARKDOWN = MarkdownIt("js-default").disable("image")  # no raw HTML, and nothing to fetch


def points(value: float | None) -> str:
    return "–" if value is None else f"{round(value, 2):g}"


@lru_cache(maxsize=256)
def markdown(text: str) -> Markup:
    """For the staff's words. A student's are shown as typed."""
    return Markup(MARKDOWN.render(text))


def with_code(text: str) -> Markup:
    """Plain text, but for `names` in backticks."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def svg_address(document: str) -> str:
    """Inside an <img>, a picture can run no script."""
    return f"data:image/svg+xml;base64,{b64encode(document.encode(errors='replace')).decode()}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


TEMPLATES = Environment(
    loader=PackageLoader("autograder.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters |= {
    "points": points,
    "markdown": markdown,
    "with_code": with_code,
    "svg_address": svg_address,
    "count_of": count,
}
