"""The SQLite file in the output folder: attempts, results, manual marks and overrides.

with open_gradebook(folder) as book:
    outline = read_outline(book)
    for standing in standings(book):
        ...
"""

from autograder.gradebook.marks import mark_answer, override, set_item_points
from autograder.gradebook.outline import Outline, read_outline
from autograder.gradebook.standing import Standing, standings
from autograder.gradebook.store import Gradebook, open_gradebook

__all__ = [
    "Gradebook",
    "Outline",
    "Standing",
    "mark_answer",
    "open_gradebook",
    "override",
    "read_outline",
    "set_item_points",
    "standings",
]
