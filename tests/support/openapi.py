"""A vendor's OpenAPI file from `../shared`, for stand-ins: it judges requests and replies, and gives the examples.

Without `../shared` it finds no faults and has no examples, so a stand-in still works.
"""

import json
import re
from functools import cache

from jsonschema import Draft202012Validator

from tests.support.shared import SHARED, is_absent


class Spec:
    """`name` is the file's, without `.json`. `prefix` stands before each of its paths.

    `unlisted` names what exists although the file lacks it: query parameters, body fields, and operations as
    "GET /users/{id}/things". Any other field that the file does not name is a fault, so that a misspelling shows.
    """

    def __init__(self, name, prefix="", unlisted=()):
        self._prefix, self._unlisted = prefix, frozenset(unlisted)
        self._document = None if is_absent() else _load(name)

    def faults(self, method, path, query=None, body=None):
        """What is wrong with a request, as sentences. `query` maps names to strings."""
        if self._document is None:
            return []
        label = f"{method} {path}"
        found = self._operation(method, path)
        if found is None:
            listed = any(_match(self._prefix, each, label) for each in self._unlisted if " " in each)
            return [] if listed else [f"{label}: no such operation"]
        operation, parameters, in_path = found
        faults = self._parameter_faults(parameters, "path", in_path)
        faults += self._parameter_faults(parameters, "query", query or {})
        wanted = self._resolve(operation.get("requestBody", {}))
        if body is not None and (schema := _json_of(wanted).get("schema")):
            faults += self._schema_faults(schema, body) + self._unknown_fields(schema, body)
        elif body is None and wanted.get("required"):
            faults.append("the body is missing")
        return [f"{label}: {fault}" for fault in faults]

    async def request_faults(self, request):
        """The same, for a request to an aiohttp server."""
        body = await request.json() if request.can_read_body or await request.read() else None
        return self.faults(request.method, request.path, request.query, body)

    def reply_faults(self, method, path, body, status=200):
        schema = self._reply(method, path, status).get("schema")
        return [f"reply to {method} {path}: {fault}" for fault in self._schema_faults(schema, body)] if schema else []

    def example(self, method, path, status=200):
        """A fresh copy of the vendor's example reply, or None. `path` may be real, or hold `{anything}`."""
        if self._document is not None and "paths" not in self._document:  # A file of examples only.
            found = (reply for key, reply in self._document.items() if _match(self._prefix, key, f"{method} {path}"))
            return json.loads(json.dumps(next(found, None)))
        content = self._reply(method, path, status)
        named = (self._resolve(each).get("value") for each in content.get("examples", {}).values())
        example = content.get("example") or next(named, None)
        return json.loads(example if isinstance(example, str) else json.dumps(example))  # Jira's are inside a string.

    def _operation(self, method, path):
        paths = (self._document or {}).get("paths", {})
        for template in sorted(paths, key=lambda template: template.count("{")):  # `/users/me` before `/users/{id}`.
            operation = paths[template].get(method.lower())
            if operation and (match := _match(self._prefix, f"{method} {template}", f"{method} {path}")):
                parameters = [*paths[template].get("parameters", []), *operation.get("parameters", [])]
                in_path = dict(zip(re.findall(r"\{(.*?)\}", template), match.groups(), strict=True))
                return operation, [self._resolve(each) for each in parameters], in_path

    def _reply(self, method, path, status):
        found = self._operation(method, path)
        return _json_of(self._resolve(found[0]["responses"].get(str(status), {}))) if found else {}

    def _parameter_faults(self, parameters, place, given):
        known = {each["name"]: each for each in parameters if each["in"] == place}
        faults = [f"{name} is missing" for name, each in known.items() if each.get("required") and name not in given]
        for name, text in given.items():
            if name in known:
                schema = known[name].get("schema", {})
                faults += [f"{name}: {fault}" for fault in self._schema_faults(schema, self._typed(schema, text))]
            elif place == "query" and name not in self._unlisted:
                faults.append(f"no parameter {name}")
        return faults

    def _typed(self, schema, text):
        schema = self._resolve(schema)
        if schema.get("type") == "array":
            return [self._typed(schema.get("items", {}), each) for each in text.split(",")]
        is_literal = schema.get("type") in ("integer", "number", "boolean") and re.fullmatch(r"-?\d+|true|false", text)
        return json.loads(text) if is_literal else text

    def _schema_faults(self, schema, value):
        validator = Draft202012Validator({"allOf": [schema], "components": self._document.get("components", {})})
        return [f"{error.json_path}: {error.message[:200]}" for error in validator.iter_errors(value)]

    def _unknown_fields(self, schema, value):
        parts = list(self._parts(schema))
        if isinstance(value, list):
            items = {"anyOf": [part["items"] for part in parts if "items" in part]}
            return [fault for each in value for fault in self._unknown_fields(items, each)]
        known = {name: field for part in parts for name, field in part.get("properties", {}).items()}
        if not (isinstance(value, dict) and known):
            return []
        faults = [f"no field {name}" for name in value.keys() - known.keys() - self._unlisted]
        return faults + [
            f for name in value.keys() & known.keys() for f in self._unknown_fields(known[name], value[name])
        ]

    def _parts(self, schema):
        yield (schema := self._resolve(schema))
        for part in (*schema.get("allOf", ()), *schema.get("anyOf", ()), *schema.get("oneOf", ())):
            yield from self._parts(part)

    def _resolve(self, node):
        while "$ref" in node:
            steps, node = node["$ref"].split("/")[1:], self._document
            for step in steps:
                node = node[step]
        return node


def _match(prefix, template, request):
    method, path = template.split(" ")
    return re.fullmatch(re.sub(r"\\\{.*?\\\}", "([^/]+)", re.escape(f"{method} {prefix}{path}")), request)


def _json_of(part):
    return part.get("content", {}).get("application/json", {})


@cache
def _load(name):
    return json.loads((SHARED / "contracts" / "openapi" / f"{name}.json").read_bytes(), object_hook=_as_json_schema)


def _as_json_schema(node):
    """OpenAPI 3.0 says `nullable: true` where JSON Schema lists the type "null"."""
    if node.get("nullable") is True:
        del node["nullable"]
        return {"anyOf": [node, {"type": "null"}]}
    return node
