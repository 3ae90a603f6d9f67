"""What the judges of both topics share."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from reglab.checks import Mistake, Raised, close

Rivals = list[tuple[Any, Mistake]]  # what each known mistake would have given

PERCENT = Mistake("percent", "That is a percentage. Return a fraction, from 0 to 1.")
COUNT = Mistake("count, not fraction", "Divide by how many there are in all.")
ROUNDED = Mistake("rounded", "Return the exact fraction. Round only when you print.")


def matching(actual: Any, rivals: Iterable[tuple[Any, Mistake]]) -> Mistake | None:
    return next((mistake for value, mistake in rivals if close(actual, value, atol=1e-5)), None)


@contextmanager
def explained(errors: Mapping[str, Mistake]) -> Iterator[None]:
    """Name the mistake behind an exception whose text holds one of these phrases."""
    try:
        yield
    except Raised as raised:
        known = (mistake for phrase, mistake in errors.items() if phrase in raised.detail)
        raised.mistake = next(known, raised.mistake)
        raise


@contextmanager
def attempting(what: str, mistake: Mistake | None = None) -> Iterator[None]:
    """Say what was being tried if the student's code raises, and name `mistake` as the cause."""
    try:
        yield
    except Raised as raised:
        raised.seen = f"{what}: {raised.seen}"
        raised.mistake = mistake or raised.mistake
        raise


def shown(values: Any) -> str:
    """Four decimals, or three digits for a value that those would hide."""
    short = np.vectorize(lambda v: float(f"{v:.3g}" if abs(v) < 1e-3 else f"{v:.4f}"), [float])
    return str(short(np.asarray(values, float)).tolist())
