"""JSON Schemas of our models, plain enough for every client: no references, no titles."""

from functools import cache
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from axiom_tui.model.journal import ErrorInfo
from axiom_tui.model.wire import Wire

FROM_REVIEWER = "fromReviewer"
"""The key of a result that holds the reviewer's words, if there are any."""


class _Plain(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        """A model's name and docstring are written for us, not for a client."""
        generated = super().model_schema(schema)
        generated.pop("title", None)
        generated.pop("description", None)
        return generated

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        """An optional key is left out, never null."""
        generated = super().default_schema(schema)
        if generated.get("default", ...) is not None:
            return generated
        del generated["default"]
        options = [each for each in generated.pop("anyOf", []) if each != {"type": "null"}]
        return generated | (options[0] if len(options) == 1 else {"anyOf": options})

    def tagged_union_schema(self, schema: core_schema.TaggedUnionSchema) -> JsonSchemaValue:
        return {"anyOf": super().tagged_union_schema(schema)["oneOf"]}


@cache
def schema_of(model: type[Wire]) -> dict[str, Any]:
    schema = model.model_json_schema(schema_generator=_Plain)
    definitions = schema.pop("$defs", {})
    inlined: dict[str, Any] = _inlined(schema, definitions)
    return inlined


def result_schema_of(model: type[Wire]) -> dict[str, Any]:
    """The TypeScript SDK's client holds an error's structured content to this schema too."""
    tail = {FROM_REVIEWER: {"type": "array", "items": {"type": "string"}}}
    schemas = schema_of(model), schema_of(ErrorInfo)
    options = [each | {"properties": each["properties"] | tail} for each in schemas]
    return {"type": "object", "anyOf": options}


def _inlined(node: Any, definitions: dict[str, Any]) -> Any:
    if isinstance(node, list):
        return [_inlined(item, definitions) for item in node]
    if not isinstance(node, dict):
        return node
    inlined = {key: _inlined(value, definitions) for key, value in node.items()}
    if reference := inlined.pop("$ref", None):
        return _inlined(definitions[reference.rpartition("/")[2]], definitions) | inlined
    return inlined
