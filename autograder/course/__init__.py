"""Load and validate a course: course.toml, the lessons, the tests and the solutions."""

import sys

# jupytext imports jsonschema, which imports this optional checker of web addresses if JupyterLab
# has installed it. It spends two seconds on a grammar that nothing here uses, on every command.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
