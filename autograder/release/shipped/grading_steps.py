"""The steps of `nbgrader autograde`: its own, and two that make the points trustworthy."""

import re
from copy import deepcopy
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.preprocessors import ClearMetadataPreprocessor
from nbformat import NotebookNode
from nbgrader import preprocessors as stock

Step = tuple[NotebookNode, dict[str, Any]]


def marks(cell: NotebookNode) -> dict[str, Any]:
    return cell.metadata.get("nbgrader") or {}


def gives_points(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and bool(marks(cell).get("grade"))


class RestoreCells(stock.NbGraderPreprocessor):
    """Give a submission the graded cells of the source, whatever became of its metadata."""

    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> Step:
        names = resources["nbgrader"]
        path = Path(__file__).parent / "source" / names["assignment"] / f"{names['notebook']}.ipynb"
        source = nbformat.read(path, 4).cells
        cells = [cell for cell in nb.cells if not gives_points(cell)]
        code = {marks(cell)["grade_id"]: cell for cell in source if marks(cell).get("solution")}
        exercises = "|".join(marks(cell)["grade_id"] for cell in source if gives_points(cell))
        for cell in cells:
            if re.search(rf"(?m)^(def|class) ({exercises})\b", cell.source):
                cell.metadata.pop("tags", None)  # typed into a cell that would be skipped
            original = code.get(marks(cell).get("grade_id"))
            cell.metadata.pop("nbgrader", None)
            if original and original.cell_type == cell.cell_type == "code":
                cell.metadata.nbgrader = deepcopy(marks(original))
        for blank in source:
            if blank.cell_type == "markdown" and marks(blank):
                mark_answer(cells, blank, {cell.source for cell in source})
        given = [cell for cell in source if {"setup", "given"} & {*cell.metadata.get("tags", [])}]
        intact = {cell.source for cell in cells if cell.cell_type == "code"}
        lost = any(cell.source not in intact for cell in given)
        nb.cells = (given if lost else []) + cells + list(filter(gives_points, source))
        nb.nbformat_minor = 5
        for number, cell in enumerate(nb.cells):
            cell.id = f"cell-{number}"
        return nb, resources


def mark_answer(cells: list[NotebookNode], blank: NotebookNode, lesson: set[str]) -> None:
    """Find a written answer by its label. Markdown cells added under it are part of it."""
    label = blank.source.partition("\n")[0].strip("*:")
    found = [at for at, cell in enumerate(cells) if label in cell.source[:200]]
    found = [at for at in found if cells[at].cell_type == "markdown"]
    if not found:
        # Not the blank itself, which would score 0 unread: the answer may be somewhere else.
        found = [len(cells)]
        cells.append(nbformat.v4.new_markdown_cell(f"No cell with the label {label} was found."))
    at = max(found, key=lambda at: (cells[at].source != blank.source, at))
    answer = cells[at]
    answer.metadata.nbgrader = deepcopy(marks(blank))
    for cell in cells[at + 1 :]:
        if cell.cell_type != "markdown" or cell.source in lesson or "Answer (" in cell.source:
            break
        answer.source += f"\n\n{cells.pop(at + 1).source}"


class RequirePoints(stock.NbGraderPreprocessor):
    """nbgrader gives full marks to a cell without output. Here, no number means no points."""

    def preprocess_cell(self, cell: NotebookNode, resources: dict[str, Any], index: int) -> Step:
        results = [each for each in cell.get("outputs", []) if each.output_type == "execute_result"]
        texts = [result.data.get("text/plain", "") for result in results]
        if gives_points(cell) and not (texts and texts[0].replace(".", "", 1).isdecimal()):
            said = "The checks of this exercise did not finish."
            error = nbformat.v4.new_output("error", ename="NoPoints", evalue=said, traceback=[said])
            cell.outputs.insert(0, error)
        return cell, resources


# Without ClearOutput, the skipped experiments keep the student's plots for whoever marks them.
BEFORE_RUNNING = [
    RestoreCells,
    stock.DeduplicateIds,
    stock.OverwriteKernelspec,
    stock.OverwriteCells,
    stock.CheckCellMetadata,
]
RUNNING = [
    stock.Execute,
    stock.IgnorePattern,
    ClearMetadataPreprocessor,
    stock.LimitOutput,
    RequirePoints,
    stock.SaveAutoGrades,
    stock.AssignLatePenalties,
    stock.CheckCellMetadata,
]
