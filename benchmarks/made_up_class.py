"""A seeded, made-up class in which no two students share an answer cell."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder.course.model import Homework
from autograder.course.variants import alternatives, mistakes

SHARES = {"the solution": 0.75, "another right answer": 0.15, "a known mistake": 0.10}
# Two 100-epoch runs of the housing reference recipe, on random rows so that any homework can.
EXPERIMENT = """\
my_rows = torch.utils.data.TensorDataset(torch.randn(2000, 8), torch.randn(2000, 1))
for my_rate in (0.001, 0.002):
    my_net = nn.Sequential(nn.Linear(8, 100), nn.ReLU(), nn.Linear(100, 100), nn.ReLU(),
                           nn.Linear(100, 100), nn.ReLU(), nn.Linear(100, 1))
    my_optimizer = torch.optim.Adam(my_net.parameters(), lr=my_rate)
    for my_epoch in range(100):
        for my_x, my_y in torch.utils.data.DataLoader(my_rows, batch_size=32, shuffle=True):
            my_optimizer.zero_grad()
            nn.functional.mse_loss(my_net(my_x), my_y).backward()
            my_optimizer.step()"""


def made_up_answers(homework: Homework, size: int, seed: int) -> Iterator[dict[str, str]]:
    """Everyone's capstone is the recipe that the lesson recommends, on their own functions."""
    rng = random.Random(seed)
    right = alternatives(homework)
    # An endless loop would measure only the time limit.
    wrong = [each for each in mistakes(homework) if each.hint != "out of time"]
    pools = {
        exercise.name: [
            [exercise.answer_cell()],
            *([v.source for v in kind if v.exercise == exercise] for kind in (right, wrong)),
        ]
        for exercise in homework.exercises
    }
    for student in range(size):
        answers = {}
        for exercise in homework.exercises:
            [pool] = rng.choices(pools[exercise.name], list(SHARES.values()))
            source = exercise.answer_cell() if exercise.capstone or not pool else rng.choice(pool)
            answers[exercise.name] = f"{source}\n\nstudent_number = {student}"
        yield answers


def student_id(number: int) -> str:
    return f"student{number:04}"


def write_notebook(handout: Path, answers: dict[str, str], experiment: bool, path: Path) -> None:
    notebook = json.loads(handout.read_bytes())
    cells: list[dict[str, Any]] = notebook["cells"]
    stubs = [cell for cell in cells if "exercise" in cell["metadata"].get("tags", [])]
    for cell, source in zip(stubs, answers.values(), strict=True):
        cell["source"] = source
    if experiment:
        own = {**stubs[-1], "id": "experiment", "metadata": {}, "source": EXPERIMENT}
        cells.insert(cells.index(stubs[-1]) + 1, own)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook))
