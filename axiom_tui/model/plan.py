"""A Plan: what an agent asks for, before it is sealed."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from axiom_tui.model.limits import MAX_ARTIFACTS, MAX_INLINE_BYTES
from axiom_tui.model.wire import (
    ApiVersion,
    Check,
    Count,
    Digest,
    JsonObject,
    Mode,
    Omittable,
    Op,
    PlanName,
    RelPath,
    Text,
    Wire,
)

MAX_INTENT_LENGTH = 2000

Capability = Literal["fs", "net", "secret", "ai", "compute", "git"]
PatchFormat = Literal["unified", "v4a", "search-replace"]


class InlineSource(Wire):
    type: Literal["inline"]
    content: Annotated[str, Field(max_length=MAX_INLINE_BYTES)]
    encoding: Literal["utf8", "base64"] = "utf8"


class CasSource(Wire):
    type: Literal["cas"]
    digest: Digest


class RefSource(Wire):
    type: Literal["ref"]
    uri: Annotated[str, Field(pattern=r"^(file|https):")]
    digest: Digest


class TemplateSource(Wire):
    type: Literal["template"]
    emitter: Text
    template: Text
    params: JsonObject = Field(default_factory=dict)


class PatchSource(Wire):
    type: Literal["patch"]
    format: PatchFormat
    pre_image: Annotated[str, Field(pattern=r"^(sha256:[0-9a-f]{64}|absent)$")]
    body: Annotated[str, Field(max_length=MAX_INLINE_BYTES)]


Source = InlineSource | CasSource | RefSource | TemplateSource | PatchSource


class PlanArtifact(Wire):
    path: RelPath
    mode: Mode = "0644"
    op: Op = "create"
    source: Omittable[Annotated[Source, Field(discriminator="type")]] = None

    @model_validator(mode="after")
    def _source_unless_deleting(self) -> Self:
        if (self.source is None) != (self.op == "delete"):
            raise ValueError("a delete has no source, and every other op needs one")
        return self


class Plan(Wire):
    api_version: ApiVersion
    kind: Literal["Plan"]
    name: PlanName
    intent: Annotated[str, Field(max_length=MAX_INTENT_LENGTH)]
    profile: Annotated[str, Field(min_length=1)] = "default"
    capabilities: list[Capability] = Field(default_factory=list)
    artifacts: Annotated[list[PlanArtifact], Field(min_length=1, max_length=MAX_ARTIFACTS)]
    checks: list[Check] = Field(default_factory=list)
    counter: Omittable[Count] = None
    metadata: JsonObject = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _drop_schema_hint(cls, document: Any) -> Any:
        if isinstance(document, dict):
            return {key: value for key, value in document.items() if key != "$schema"}
        return document

    @model_validator(mode="after")
    def _no_repeats(self) -> Self:
        _require_unique([artifact.path for artifact in self.artifacts], "artifacts", "path")
        _require_unique([check.id for check in self.checks], "checks", "id")
        return self


def _require_unique(names: list[str], field: str, key: str) -> None:
    seen: set[str] = set()
    for index, name in enumerate(names):
        if name in seen:
            # Unlike a ValueError, this can point at the repeat instead of the whole plan.
            context = {"error": f"the {key} {name} appears more than once"}
            place = (field, index, key)
            raise ValidationError.from_exception_data(
                "Plan", [{"type": "value_error", "loc": place, "input": name, "ctx": context}]
            )
        seen.add(name)
