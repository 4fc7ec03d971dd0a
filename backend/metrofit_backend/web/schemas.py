"""The OpenAPI description of a body that a route reads itself, with `read_body`."""

from typing import Any

from metrofit.inputs.checking import Input


def documented(kind: type[Input], example: dict[str, Any]) -> dict[str, Any]:
    schema = kind.model_json_schema()
    content = {"schema": _inlined(schema, schema.pop("$defs", {})), "example": example}
    return {"requestBody": {"required": True, "content": {"application/json": content}}}


def _inlined(schema: Any, definitions: dict[str, Any]) -> Any:
    """Replace references, which OpenAPI would look up from its own root."""
    if isinstance(schema, list):
        return [_inlined(each, definitions) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _inlined(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    return {name: _inlined(each, definitions) for name, each in schema.items()}
