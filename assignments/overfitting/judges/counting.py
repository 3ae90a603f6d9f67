"""The rules of `count_parameters`."""

from reglab.checks import (
    Mistake,
    Raised,
    Session,
    expect,
)

from .. import probes
from .common import NOT_INT, resembling, show

TENSORS_COUNTED = Mistake("tensors counted", "Count the numbers inside each parameter tensor.")
ROWS_COUNTED = Mistake("rows counted", "`len` of a matrix is its number of rows, not of entries.")
BIASES_LEFT_OUT = Mistake("biases left out", "Biases are learned too, so they count.")
BUFFERS_COUNTED = Mistake(
    "buffers counted", "A `state_dict` also holds running statistics, which are not parameters."
)
ASSUMED_LAYOUT = Mistake(
    "layout assumed",
    "Layers can be nested, lack a bias or not be Linear, and any module can hold parameters, "
    "under any name. Ask the model itself.",
)
COUNTED_TWICE = Mistake("shared weights counted twice", "Two layers can hold the same tensor.")
MISCOUNTED = Mistake("miscounted", "Add up the number of entries in every parameter tensor.")


LAYOUTS = ("nested", "no bias", "batch norm", "a tied second head", "an extra weight on the parent")


def counts_layouts(env: Session, a: int, b: int) -> None:
    counts(env, "plain", a, b)  # or a layout would be blamed for a plain miscount
    for kind in LAYOUTS:
        counts(env, kind, a, b)


def counts(env: Session, kind: str, a: int, b: int) -> None:
    try:
        got = probes.count(env, kind, a, b)["values"]
    except Raised as error:
        raise error if error.mistake or kind == "plain" else error.because(ASSUMED_LAYOUT) from None
    extra = {"no bias": -b, "batch norm": 2 * b, "an extra weight on the parent": 1}
    wanted = a * b + 2 * b + 1 + extra.get(kind, 0)
    suspects = {TENSORS_COUNTED: [4], ROWS_COUNTED: [2 * b + 2], BIASES_LEFT_OUT: [a * b + b]}
    if kind == "plain":
        mistake = resembling(got, suspects, MISCOUNTED)
    elif kind == "a tied second head":
        mistake = resembling(got, {COUNTED_TWICE: [wanted + b + 1]}, ASSUMED_LAYOUT)
    else:
        mistake = resembling(got, {BUFFERS_COUNTED: [wanted + 2 * b + 1]}, ASSUMED_LAYOUT)
    expect(
        got.tolist() == [wanted],
        f"A {a} → {b} → 1 network ({kind}) has {wanted} parameters; you counted {show(got)[1:-1]}.",
        mistake,
    )


def counts_as_int(env: Session, a: int, b: int) -> None:
    kind = probes.count(env, "plain", a, b)["kind"]
    expect(kind == "int", f"The count came back as a {kind}.", NOT_INT)
