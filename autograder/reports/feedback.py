"""One student's page. It is handed only what a student may see."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.gradebook import Outline, Standing
from autograder.records import CaseResult
from autograder.reports.pages import TEMPLATES


def render_feedback(
    outline: Outline, standing: Standing, late: Sequence[str] = (), final: float | None = None
) -> str:
    """`late` holds sentences about a late penalty, and `final` is the total after it."""
    return TEMPLATES.get_template("feedback.html").render(
        title=outline.title,
        possible=outline.points,
        code_possible=outline.code_points,
        prompts={name: question.prompt for name, question in outline.questions.items()},
        standing=standing,
        cases=_cases_to_show(standing),
        late=late,
        total=standing.total if final is None else final,
    )


def _cases_to_show(standing: Standing) -> dict[str, list[CaseResult]]:
    """The checks of each exercise that lost points. Nothing is said twice."""
    shown: dict[str, list[CaseResult]] = {}
    hints: set[str] = set()
    for score in standing.exercises:
        if not score.result or score.result.passed:
            continue
        shown[score.name] = []
        said: set[str] = set()
        for case in score.result.cases:
            shown[score.name].append(
                replace(
                    case,
                    seen="" if case.seen in said else case.seen,
                    picture="" if case.picture in said else case.picture,
                    hint="" if case.hint in hints else case.hint,
                    crash="",
                )
            )
            said |= {case.seen, case.picture}
            hints.add(case.hint)
    return shown
