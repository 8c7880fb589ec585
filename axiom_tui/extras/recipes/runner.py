"""Running a recipe's steps in order, and reporting on them, within the budgets."""

from collections.abc import Callable
from typing import Any, Literal

from axiom_tui.extras.recipes.lookups import Found, Lookup, look_up
from axiom_tui.extras.recipes.recipe import Recipe, RecipeStep, ResultPath, ResultSelection
from axiom_tui.extras.recipes.view import View
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.journal import ErrorInfo
from axiom_tui.model.json_text import compact_json
from axiom_tui.model.wire import Digest, Omittable, Wire

RecipeStatus = Literal["completed", "error", "output_budget", "paused_for_context"]

_INTERMEDIATE_BYTES = 192_000
_OUTPUT_CHARACTERS = 16_000
_NOTICES: dict[RecipeStatus, str] = {
    "output_budget": "The steps found over 192,000 bytes. Lower their limits, or split the recipe.",
    "paused_for_context": "Your reviewer sent a note. Read it, then send the remaining steps.",
}
_ONLY_A_PREVIEW = "The output is over 16,000 characters. Use `select`, or lower the limits."


class StepCall(Wire):
    step: str
    tool: Lookup
    status: Literal["completed", "error", "output_budget"]
    error: Omittable[ErrorInfo] = None


class Selected(Wire):
    step: str
    path: ResultPath
    value: Omittable[Any] = None
    error: Omittable[ErrorInfo] = None


class RecipeResult(Wire):
    status: RecipeStatus
    manifest_digest: Omittable[Digest] = None
    calls: list[StepCall]
    selected: Omittable[list[Selected]] = None
    preview: Omittable[str] = None
    truncated: bool
    notice: Omittable[str] = None


def run_recipe(
    recipe: Recipe, view: View, has_notes_waiting: Callable[[], bool], digest: str | None
) -> RecipeResult:
    """The first step that does not complete is the last. What the others found is still given."""
    results: dict[str, Found] = {}
    calls: list[StepCall] = []
    status: RecipeStatus = "completed"
    for step in recipe.steps:
        if calls and has_notes_waiting():
            status = "paused_for_context"
            break
        calls.append(_take(step, view, results))
        status = calls[-1].status
        if status != "completed":
            break
    selected, is_cut = _selected(recipe, results)
    if status == "completed" and any(each.error for each in selected):
        status = "error"
    is_partial = status == "output_budget" or any(each["truncated"] for each in results.values())
    result = RecipeResult(
        status=status,
        manifest_digest=digest,
        calls=calls,
        selected=selected,
        truncated=is_cut or is_partial,
        notice=_NOTICES.get(status),
    )
    return _within_budget(result)


def _take(step: RecipeStep, view: View, results: dict[str, Found]) -> StepCall:
    """Adds to `results` if the step completes."""
    try:
        found = look_up(view, step.tool, step.resolved(results))
    except (AxiomError, OSError) as error:
        return StepCall(step=step.id, tool=step.tool, status="error", error=_briefly(coded(error)))
    if len(compact_json([*results.values(), found])) > _INTERMEDIATE_BYTES:
        return StepCall(step=step.id, tool=step.tool, status="output_budget")
    results[step.id] = found
    return StepCall(step=step.id, tool=step.tool, status="completed")


def _selected(recipe: Recipe, results: dict[str, Found]) -> tuple[list[Selected], bool]:
    selected, any_cut = [], False
    for each in recipe.select or [ResultSelection(step=step, path=[]) for step in results]:
        if each.step not in results:
            continue
        try:
            value, is_cut = each.pick(results)
        except AxiomError as error:
            selected.append(Selected(step=each.step, path=each.path, error=_briefly(error)))
        else:
            selected.append(Selected(step=each.step, path=each.path, value=value))
            any_cut |= is_cut
    return selected, any_cut


def _briefly(error: AxiomError) -> ErrorInfo:
    """Details can repeat the input, and would crowd out the output."""
    return ErrorInfo(code=error.code, message=error.message[:2000])


def _within_budget(result: RecipeResult) -> RecipeResult:
    if _length(result) <= _OUTPUT_CHARACTERS:
        return result
    notice = f"{result.notice or ''} {_ONLY_A_PREVIEW}".strip()
    preview = compact_json(result.to_wire()["selected"]).decode()[:_OUTPUT_CHARACTERS]
    while True:
        changes = {"selected": None, "preview": preview, "truncated": True, "notice": notice}
        shortened = result.model_copy(update=changes)
        excess = _length(shortened) - _OUTPUT_CHARACTERS
        if excess <= 0 or not preview:
            return shortened
        preview = preview[: -(excess // 2 + 1)]  # escaped, a character can count twice


def _length(result: RecipeResult) -> int:
    return len(result.to_json().decode())
