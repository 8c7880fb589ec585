"""A recipe's steps, and how one part of it points at what an earlier step found."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from axiom_tui.extras.recipes.lookups import Found, Lookup
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.json_text import compact_json
from axiom_tui.model.wire import Count, JsonObject, Omittable, Wire

_REFERENCE = "$ref"
_PARAMETERS = (
    "read: {path, offset=1 (a line), limit=200} gives {path, text, totalLines, encoding, crlf, "
    "nextOffset?, notice?, truncated}. "
    "glob: {pattern (as in **/*.{ts,tsx}), path? (the folder to match from), limit=100} gives "
    "{paths, truncated}. "
    "grep: {pattern (a regular expression for one line), path? (a file, a folder or a list of "
    "them), include? (a glob such as *.py), ignoreCase=false, limit=100} gives "
    "{matches: [{path, line, text}], paths, skipped, truncated}. "
    "Paths are relative to the root. Any value can be "
    '{"$ref": {"step": an earlier id, "path": keys and indexes into its result}}.'
)

_StepId = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,31}$")]
ResultPath = Annotated[
    list[str | Count],
    Field(max_length=8, description="Keys and indexes into the step's result. [] is all of it."),
]


class Pointer(Wire):
    step: _StepId
    path: ResultPath

    def follow(self, results: dict[str, Found]) -> Any:
        value: Any = results[self.step]
        for key in self.path:
            if key not in _keys_of(value):
                message = (
                    f"The result of {self.step} has nothing at {self.path!r:.200}: "
                    f"{_described(value)}. Correct the path, or widen that step's search."
                )
                raise AxiomError(Code.NOT_FOUND, message)
            value = value[key]
        return value


class ResultSelection(Pointer):
    contains: Annotated[
        Omittable[Annotated[str, Field(min_length=1, max_length=200)]],
        Field(description="Keep only a list's items, or a text's lines, that hold this exactly."),
    ] = None
    limit: Annotated[
        int, Field(ge=1, le=100, description="The most items of a list, or lines by `contains`.")
    ] = 20

    def pick(self, results: dict[str, Found]) -> tuple[Any, bool]:
        """The value, and whether `limit` cut it."""
        value = self.follow(results)
        if isinstance(value, list):
            return self._kept(value)
        if self.contains is None:
            return value, False
        if not isinstance(value, str):
            message = f"`contains` needs a list or a text, but {_described(value)}. Select one."
            raise AxiomError(Code.INVALID_INPUT, message)
        lines, is_cut = self._kept(value.split("\n"))
        return "\n".join(lines), is_cut

    def _kept(self, items: list[Any]) -> tuple[list[Any], bool]:
        kept = [item for item in items if _holds(item, self.contains or "")]
        return kept[: self.limit], len(kept) > self.limit


class RecipeStep(Wire):
    id: _StepId
    tool: Lookup
    parameters: Annotated[JsonObject, Field(description=_PARAMETERS)]

    def pointers(self) -> list[Pointer]:
        items = []
        for value in self.parameters.values():
            items += value if isinstance(value, list) else [value]
        return [pointer for item in items if (pointer := _pointer_in(item))]

    def resolved(self, results: dict[str, Found]) -> dict[str, Any]:
        """The parameters with a value in place of each `$ref`."""

        def resolve(value: Any) -> Any:
            pointer = _pointer_in(value)
            return pointer.follow(results) if pointer else value

        return {
            name: [resolve(item) for item in value] if isinstance(value, list) else resolve(value)
            for name, value in self.parameters.items()
        }


class Recipe(Wire):
    steps: Annotated[list[RecipeStep], Field(min_length=1, max_length=8)]
    select: Annotated[
        Omittable[Annotated[list[ResultSelection], Field(min_length=1, max_length=8)]],
        Field(description="What to return. By default, the whole result of every step."),
    ] = None

    @model_validator(mode="after")
    def _points_only_backwards(self) -> Self:
        known: set[str] = set()
        for step in self.steps:
            if step.id in known:
                raise ValueError(f"two steps have the id {step.id}; give each its own")
            for pointer in step.pointers():
                if pointer.step not in known:
                    raise ValueError(f"{step.id} refers to {pointer.step}; name an earlier step")
            known.add(step.id)
        for selection in self.select or []:
            if selection.step not in known:
                raise ValueError(f"select names {selection.step}; give the id of a step")
        return self


def _pointer_in(value: Any) -> Pointer | None:
    if not isinstance(value, dict) or value.keys() != {_REFERENCE}:
        return None
    return Pointer.from_wire(value[_REFERENCE], Code.INVALID_INPUT, "A $ref's {step, path}")


def _keys_of(value: Any) -> list[str] | range:
    if isinstance(value, dict):
        return list(value)
    return range(len(value) if isinstance(value, list) else 0)


def _described(value: Any) -> str:
    if isinstance(value, dict):
        return f"there is an object with the keys {', '.join(value)}"
    if isinstance(value, list):
        return f"there is a list of {len(value)}"
    return f"there is the value {compact_json(value).decode():.40}"


def _holds(item: Any, text: str) -> bool:
    values = item.values() if isinstance(item, dict) else [item]
    return any(text in str(value) for value in values)
