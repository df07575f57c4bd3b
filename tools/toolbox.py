"""The tools on offer: their schemas, argument checks, and calls under a time limit."""

import asyncio
import copy
import inspect
import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema, to_jsonable_python

from tools.deadline import deadline_in
from tools.registry import Caller, Function, Key, Preview, Tool, ToolError

Then = Annotated[
    str | None,
    Field(max_length=500, description="What the employee asked you to do after this succeeds, if anything."),
]
Reason = Annotated[str, Field(min_length=1, max_length=1000, description="Why, in the employee's words.")]


@dataclass(frozen=True)
class Schema:
    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Call:
    """A tool with arguments that passed its schema. They are plain JSON, so a proposal can store them."""

    tool: Tool
    arguments: dict[str, Any]
    then: str | None = None


class PlainSchema(GenerateJsonSchema):
    """Leaves out titles, null branches and `const`: they cost tokens, and some providers refuse them."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        """llama.cpp spells a length out as a grammar, fails on a long one, and then drops the arguments."""
        return {key: value for key, value in super().str_schema(schema).items() if not key.endswith("Length")}

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return {key: value for key, value in super().default_schema(schema).items() if value is not None}

    def literal_schema(self, schema: core_schema.LiteralSchema) -> JsonSchemaValue:
        plain = super().literal_schema(schema)
        if "const" in plain:
            plain["enum"] = [plain.pop("const")]
        return plain


class Toolbox:
    """`services` are what tools may ask for by type, beside `Caller` and `Key`."""

    def __init__(self, tools: Iterable[Tool], services: Mapping[type, object], timeout: float) -> None:
        self.timeout = timeout
        self._services = services
        self._tools = {tool.name: tool for tool in tools}
        self._hints: dict[Function, dict[str, Any]] = {}
        self._arguments: dict[str, type[BaseModel]] = {}
        self.schemas: list[Schema] = []
        for tool in self._tools.values():
            try:
                self._learn(tool)
            except (TypeError, NameError, PydanticUserError) as error:
                raise TypeError(f"{tool.name} is not a usable tool: {str(error).splitlines()[0]}") from None

    def only(self, names: Collection[str]) -> "Toolbox":
        fewer = copy.copy(self)
        fewer._tools = {name: tool for name, tool in self._tools.items() if name in names}
        fewer.schemas = [schema for schema in self.schemas if schema.name in names]
        return fewer

    def parameters(self, name: str) -> Collection[str]:
        return self._arguments[self.find(name).name].model_fields.keys()

    def find(self, name: str) -> Tool:
        if name not in self._tools:
            raise ToolError("unknown_tool", f"There is no such tool. Use one of: {', '.join(self._tools)}.")
        return self._tools[name]

    def parse(self, name: str, arguments: str) -> Call:
        tool = self.find(name)
        try:
            checked = self._arguments[name].model_validate_json(arguments, strict=True)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc'])) or 'arguments'}: {e['msg']}" for e in error.errors())
            raise ToolError("invalid_arguments", "; ".join(faults)) from None
        values = checked.model_dump(mode="json")
        then = values.pop("then") if tool.needs_click else None
        return Call(tool, values, then or None)

    def restore(self, name: str, arguments: dict[str, Any]) -> Call:
        """A stored call. The tool may have been changed or turned off since its card was posted."""
        try:
            return self.parse(name, json.dumps(arguments))
        except ToolError as error:
            raise ToolError(error.code, "This action is no longer on offer.", "tool_changed") from None

    async def run(self, call: Call, caller: Caller, key: str = "") -> Any:
        """The tool's result, as JSON values. Raises `ToolError`, `TimeoutError`, or what the tool raised."""
        return to_jsonable_python(await self._invoke(call.tool.function, call, caller, key))

    async def preview(self, call: Call, caller: Caller) -> Preview:
        return await self._invoke(call.tool.preview, call, caller, "") if call.tool.preview else Preview()

    async def look_up(self, call: Call, caller: Caller, key: str) -> Any:
        """The result of the write that carried `key`, or None if there was none. Raises if it cannot tell."""
        if call.tool.look_up is None:
            raise NotImplementedError(f"{call.tool.name} has no look_up")
        return to_jsonable_python(await self._invoke(call.tool.look_up, call, caller, key))

    async def _invoke(self, function: Function, call: Call, caller: Caller, key: str) -> Any:
        supplied = {**self._services, Caller: caller, Key: Key(key)}
        typed = self._arguments[call.tool.name].model_validate(call.arguments)
        values = {
            name: supplied[kind] if self._is_supplied(kind) else getattr(typed, name)
            for name, kind in self._hints[function].items()
        }
        with deadline_in(self.timeout):
            async with asyncio.timeout(self.timeout):
                if inspect.iscoroutinefunction(function):
                    return await function(**values)
                return await asyncio.to_thread(function, **values)

    def _learn(self, tool: Tool) -> None:
        self._hints |= {each: _parameter_types(each) for each in (tool.function, tool.preview, tool.look_up) if each}
        arguments = self._arguments[tool.name] = self._argument_model(tool)
        for helper in filter(None, (tool.preview, tool.look_up)):
            for name, kind in self._hints[helper].items():
                if not self._is_supplied(kind) and name not in arguments.model_fields:
                    raise TypeError(f"{helper.__name__} takes {name}, which the tool does not")
        schema = self._schema(tool)
        if Caller.__name__ in schema.parameters.get("$defs", {}):
            raise TypeError("write `caller: Caller` just so: inside another type, the model would choose the person")
        self.schemas.append(schema)

    def _is_supplied(self, kind: Any) -> bool:
        return kind in (Caller, Key, *self._services)

    def _argument_model(self, tool: Tool) -> type[BaseModel]:
        parameters = inspect.signature(tool.function).parameters
        fields: dict[str, Any] = {
            name: (kind, ... if (default := parameters[name].default) is inspect.Parameter.empty else default)
            for name, kind in self._hints[tool.function].items()
            if not self._is_supplied(kind)
        }
        if "then" in fields:
            raise TypeError("the parameter name `then` is taken")
        if tool.approvers:
            fields.setdefault("reason", (Reason, ...))
        if tool.needs_click:
            fields["then"] = (Then, None)
        config = ConfigDict(extra="forbid", str_strip_whitespace=True)
        return create_model(tool.name, __config__=config, **fields)

    def _schema(self, tool: Tool) -> Schema:
        parameters = self._arguments[tool.name].model_json_schema(schema_generator=PlainSchema)
        del parameters["title"]
        return Schema(tool.name, inspect.getdoc(tool.function) or "", parameters)


def _parameter_types(function: Function) -> dict[str, Any]:
    hints = get_type_hints(function, include_extras=True)
    hints.pop("return", None)
    if untyped := inspect.signature(function).parameters.keys() - hints.keys():
        raise TypeError(f"the parameter {min(untyped)} has no type")
    return hints
