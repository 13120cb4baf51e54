"""Inputs from a JSON Schema.

hypothesis-jsonschema knows draft 7 and no later. It is given the nearest schema in that draft, with every
`$ref` written out, and each input is then validated against the schema as it was given.
"""

from collections.abc import Callable
from typing import Any

import jsonschema
from hypothesis import strategies as st
from hypothesis_jsonschema import from_schema
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from ...values.canonical import Json

MAX_PARTS = 20_000
MAX_DEPTH = 60

_SCHEMAS = {
    *("additionalItems", "additionalProperties", "allOf", "anyOf", "contains", "else", "if", "items", "not"),
    *("oneOf", "prefixItems", "propertyNames", "then", "unevaluatedItems", "unevaluatedProperties"),
}
_SCHEMAS_BY_NAME = {"dependencies", "dependentSchemas", "patternProperties", "properties"}
_DROPPED = {"$defs", "$id", "$ref", "$schema", "definitions", "id"}
_APPLICATORS = {"allOf", "anyOf", "dependentSchemas", "if", "oneOf"}
_OLD_DRAFTS = (jsonschema.Draft4Validator, jsonschema.Draft6Validator, jsonschema.Draft7Validator)
_INSTEAD = 'Write the levels out, or give the suite a `strategy = "module:name"`.'


def inputs_of(schema: Json) -> tuple[st.SearchStrategy[Json], Callable[[Json], bool]]:
    """Return a strategy for the schema, and a test of whether a value fits it. Raises ValueError."""
    try:
        draft = _draft(schema)
    except jsonschema.SchemaError as error:
        raise ValueError(f"it is not a JSON Schema: at {error.json_path}, {error.message}") from None
    except RecursionError:
        raise ValueError(f"it nests deeper than the limit of {MAX_DEPTH} levels") from None
    # With a registry of our own, nothing is ever fetched.
    fits = draft(schema, registry=Registry()).is_valid
    flat = _Flattener(draft).flatten(schema)
    # A strategy for text takes seconds to make, and shrinking a case needs only the test.
    return st.deferred(lambda: from_schema(flat)).filter(fits), fits


def _draft(schema: Json) -> Any:
    if not isinstance(schema, dict | bool) or (
        isinstance(schema, dict) and not isinstance(schema.get("$schema", ""), str)
    ):
        raise ValueError("it is not a JSON Schema, which is an object whose `$schema` is text")
    draft: Any = jsonschema.validators.validator_for(schema, default=jsonschema.Draft202012Validator)
    try:
        draft.check_schema(schema)
    except jsonschema.SchemaError:
        # A schema that names no draft may be written in an older one.
        older = [one for one in _OLD_DRAFTS[::-1] if one(one.META_SCHEMA).is_valid(schema)]
        if not older or (isinstance(schema, dict) and "$schema" in schema):
            raise
        return older[0]
    return draft


class _Flattener:
    """Writes out each `$ref` of a schema, and translates the schema to draft 7."""

    def __init__(self, draft: Any) -> None:
        self._old = draft in _OLD_DRAFTS
        self._specification = specification_with(draft.ID_OF(draft.META_SCHEMA))
        self._parts = 0

    def flatten(self, schema: Json) -> Json:
        resolver = Registry().resolver_with_root(self._specification.create_resource(schema))
        return self._part(schema, resolver, ())

    def _part(self, schema: Json, resolver: Any, above: tuple[int, ...]) -> Json:
        if isinstance(schema, list):
            return [self._part(member, resolver, above) for member in schema]
        if not isinstance(schema, dict):
            return schema
        self._parts += 1
        if self._parts > MAX_PARTS or len(above) > MAX_DEPTH:
            raise ValueError(f"written out, it is over {MAX_PARTS:,} parts or {MAX_DEPTH} levels")
        if dynamic := sorted(schema.keys() & {"$dynamicRef", "$recursiveRef"}):
            raise ValueError(f"`{dynamic[0]}` is recursive, and no inputs can be made for it. {_INSTEAD}")
        above = (*above, id(schema))
        resolver = resolver.in_subresource(self._specification.create_resource(schema))
        target = self._target(schema["$ref"], resolver, above) if "$ref" in schema else True
        if "$ref" in schema and self._old:
            return target
        flat = {key: value for key, value in schema.items() if key not in _DROPPED}
        for key, value in flat.items():
            if key in _SCHEMAS:
                flat[key] = self._part(value, resolver, above)
            elif key in _SCHEMAS_BY_NAME and isinstance(value, dict):
                flat[key] = {name: self._part(member, resolver, above) for name, member in value.items()}
        if target is not True:
            flat["allOf"] = [target, *flat.get("allOf", ())]
        return flat if self._old else _as_draft7(flat)

    def _target(self, reference: str, resolver: Any, above: tuple[int, ...]) -> Json:
        try:
            resolved = resolver.lookup(reference)
        except Unresolvable:
            raise ValueError(f"the $ref {reference!r} leads to nothing within this schema") from None
        if id(resolved.contents) in above:
            raise ValueError(
                f"the $ref {reference!r} is recursive, and no inputs can be made for it. {_INSTEAD}"
            )
        return self._part(resolved.contents, resolved.resolver, above)


def _as_draft7(schema: dict[str, Json]) -> dict[str, Json]:
    """Translate newer keywords where possible, so that few of the generated inputs fail validation."""
    if schema.keys().isdisjoint(_APPLICATORS):
        if "unevaluatedProperties" in schema:
            schema.setdefault("additionalProperties", schema["unevaluatedProperties"])
        if "unevaluatedItems" in schema and "contains" not in schema:
            schema.setdefault("items", schema["unevaluatedItems"])
    if "prefixItems" in schema:
        schema["additionalItems"] = schema.pop("items", True)
        schema["items"] = schema.pop("prefixItems")
    if schema.get("minContains") == 0:
        schema.pop("contains", None)
    if dependencies := schema.pop("dependentSchemas", {}) | schema.pop("dependentRequired", {}):
        schema["dependencies"] = dependencies
    return schema
