"""The base of AXIOM's documents, and the field types they share."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, ValidationInfo
from pydantic.alias_generators import to_camel

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.json_text import compact_json, parse_json, plain_json, well_formed
from axiom_tui.model.limits import MAX_SAFE_INTEGER
from axiom_tui.model.paths import PATH_ERROR_TEXT, path_errors

_FROM_WIRE = object()
_T = TypeVar("_T")
_PLAN_NAME = "^[a-z0-9][a-z0-9-]{0,63}$"
_MOST_ISSUES = 20


class Wire(BaseModel):
    """Strict, as AXIOM's schemas are: no unknown key, no coercion, no null for an optional."""

    model_config = ConfigDict(
        strict=True,
        extra="forbid",
        frozen=True,
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        defer_build=True,  # start-up pays only for the documents it reads
    )

    @classmethod
    def from_wire(cls, document: Any, code: Code, what: str) -> Self:
        try:
            return cls.model_validate(document, by_alias=True, by_name=False, context=_FROM_WIRE)
        except ValidationError as error:
            issues = validation_issues(error)
            message = f"{what} is not valid: {summary_of(issues)}."
            raise AxiomError(code, message, issues=issues[:_MOST_ISSUES]) from error

    @classmethod
    def from_json(cls, data: bytes | str, code: Code, what: str) -> Self:
        return cls.from_wire(parse_json(data, code, what), code, what)

    def to_wire(self) -> dict[str, Any]:
        return self.model_dump()

    def to_json(self) -> bytes:
        return compact_json(self.to_wire())


def validation_issues(error: ValidationError) -> list[dict[str, str]]:
    """Each fault's dotted path and message. The input is left out: it may hold a secret."""
    friendlier = {
        "extra_forbidden": "unknown key",
        "model_type": "should be an object",
        "string_type": "should be text, in quotes",
        "union_tag_invalid": "its type must be inline, cas, ref, template or patch",
        "union_tag_not_found": "needs a type: inline, cas, ref, template or patch",
    }
    return [
        {
            "path": _dotted(issue["loc"]),
            "message": friendlier.get(issue["type"], issue["msg"].removeprefix("Value error, ")),
        }
        for issue in error.errors(include_input=False, include_url=False)
    ]


def summary_of(issues: Sequence[Mapping[str, Any]]) -> str:
    first = issues[0]
    where = f"{first['path']}: " if first["path"] else ""
    more = f" (and {len(issues) - 1} more)" if len(issues) > 1 else ""
    return f"{where}{first['message']}{more}"


def _dotted(place: tuple[int | str, ...]) -> str:
    match place:
        case ("artifacts", index, "source", _, *rest):  # pydantic adds the source's type
            place = ("artifacts", index, "source", *rest)
    return ".".join(str(part) for part in place)


def _plan_name(name: str) -> str:
    if not re.fullmatch(_PLAN_NAME, name):
        raise ValueError(
            "a name has 1 to 64 lowercase letters, digits or hyphens, and no hyphen first, "
            "as in add-greeting"
        )
    return name


def _not_null(value: Any, info: ValidationInfo) -> Any:
    if value is None and info.context is _FROM_WIRE:
        raise ValueError("leave the key out instead of giving null")
    return value


def _relative_path(path: str) -> str:
    if errors := path_errors(well_formed(path)):
        raise ValueError(f"a path {PATH_ERROR_TEXT[errors[0]]} ({errors[0]})")
    return path


def _real_time(stamp: str) -> str:
    datetime.fromisoformat(stamp)
    return stamp


Omittable = Annotated[
    _T | None, AfterValidator(_not_null), Field(exclude_if=lambda value: value is None)
]
ApiVersion = Literal["axiom.dev/v2", "axiom.codai.ro/v3"]
Op = Literal["create", "overwrite", "delete"]
Mode = Literal["0644", "0755"]
Severity = Literal["error", "warn", "info"]
Text = Annotated[str, AfterValidator(well_formed)]
RelPath = Annotated[str, AfterValidator(_relative_path)]
Hex = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
HexOrAbsent = Annotated[str, Field(pattern=r"^([0-9a-f]{64}|absent)$")]
Digest = Annotated[str, Field(pattern=r"^sha256:[0-9a-f]{64}$")]
Count = Annotated[int, Field(ge=0, le=MAX_SAFE_INTEGER)]
Positive = Annotated[int, Field(gt=0, le=MAX_SAFE_INTEGER)]
PlanName = Annotated[
    str, AfterValidator(_plan_name), Field(json_schema_extra={"pattern": _PLAN_NAME})
]
Timestamp = Annotated[
    str, Field(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$"), AfterValidator(_real_time)
]
CheckParams = Annotated[Any, AfterValidator(lambda value: plain_json(value, depth=3))]
JsonObject = Annotated[dict[str, Any], AfterValidator(lambda value: plain_json(value, depth=1))]

API_VERSION: ApiVersion = "axiom.dev/v2"


class Sha256(Wire):
    sha256: Hex


class Check(Wire):
    id: Annotated[str, Field(min_length=1, max_length=128)]
    predicate: Annotated[str, Field(pattern=r"^[a-z][A-Za-z0-9]*\.[A-Za-z][A-Za-z0-9]*$")]
    params: CheckParams
    severity: Severity = "error"
