"""Helpers for the homework notebooks: data, plots and the public checks."""

from reglab.finish import hand_in
from reglab.notebook import check, ready

__all__ = ["check", "hand_in", "ready"]
