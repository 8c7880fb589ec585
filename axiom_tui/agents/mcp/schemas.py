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
def full_schema_of(model: type[Wire]) -> dict[str, Any]:
    schema = model.model_json_schema(schema_generator=_Plain)
    definitions = schema.pop("$defs", {})
    inlined: dict[str, Any] = _inlined(schema, definitions)
    return inlined


def schema_of(arguments: type[Wire]) -> dict[str, Any]:
    """A tool's listed schema: names, types and choices, since every request pays for it.

    It accepts all that the full one does. The server holds a call to the rest.
    """
    return _object_outline(full_schema_of(arguments))


def result_schema_of(model: type[Wire]) -> dict[str, Any]:
    """The TypeScript SDK's client holds an error's structured content to this schema too."""
    tail = {FROM_REVIEWER: {"type": "array", "items": {"type": "string"}}}
    schemas = full_schema_of(model), full_schema_of(ErrorInfo)
    options = [each | {"properties": each["properties"] | tail} for each in schemas]
    return {"type": "object", "anyOf": options}


def _object_outline(schema: dict[str, Any]) -> dict[str, Any]:
    required = schema.get("required", [])
    properties = {
        name: _outline(each, spells_out_items=name in required)
        for name, each in schema["properties"].items()
    }
    outline = {"type": "object", "properties": properties}
    return outline | {"required": required} if required else outline


def _outline(schema: dict[str, Any], spells_out_items: bool) -> dict[str, Any]:
    """An object shows its keys only as the item of a required list, such as a write's files."""
    if "anyOf" in schema:
        types = list(dict.fromkeys(option["type"] for option in schema["anyOf"]))
        return {"type": types if len(types) > 1 else types[0]}
    outline: dict[str, Any] = {key: schema[key] for key in ("type", "enum") if key in schema}
    if items := schema.get("items"):
        is_spelled_out = spells_out_items and "properties" in items
        outline["items"] = _object_outline(items) if is_spelled_out else _outline(items, False)
    return outline


def _inlined(node: Any, definitions: dict[str, Any]) -> Any:
    if isinstance(node, list):
        return [_inlined(item, definitions) for item in node]
    if not isinstance(node, dict):
        return node
    inlined = {key: _inlined(value, definitions) for key, value in node.items()}
    if reference := inlined.pop("$ref", None):
        return _inlined(definitions[reference.rpartition("/")[2]], definitions) | inlined
    return inlined
