"""Keeping tool definitions and replies small, since each byte is sent in every request."""

import json
from dataclasses import asdict, is_dataclass
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool

from hitherto import quoting

_SPELLINGS = {"tags": "tag"}


class CompactServer(MCPServer):
    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            fields = {k: _lean(v) for k, v in tool.input_schema["properties"].items()}
            required = {k: v for k, v in tool.input_schema.items() if k == "required"}
            tool.input_schema = {"type": "object", "properties": fields, **required}
            tool.description = " ".join((tool.description or "").split())
        return tools

    async def call_tool(self, name: str, arguments: dict[str, Any], *rest: Any, **more: Any) -> Any:
        """The SDK would ignore a misspelt argument, and the caller would think it honoured."""
        arguments = {_SPELLINGS.get(key, key): value for key, value in arguments.items()}
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := sorted(arguments.keys() - known)):
                raise ToolError(f"{name} has no {unknown[0]!r}. It takes: {', '.join(known)}.")
        return await super().call_tool(name, arguments, *rest, **more)


def reply(value: object) -> str:
    """JSON without spaces, and without fields that are not set."""
    text = json.dumps(_filled(value), separators=(",", ":"), ensure_ascii=False)
    return quoting.without_host_tags(text, bracket="\\u003c")


def _lean(field: dict[str, Any]) -> dict[str, Any]:
    """Without its title, an empty default, or the choice of null, which omitting it gives too."""
    field = field.get("anyOf", [{}])[0] | field
    return {k: v for k, v in field.items() if k not in ("title", "anyOf") and (v or k != "default")}


def _filled(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, dict):
        return {k: _filled(v) for k, v in value.items() if v not in (None, "")}
    return list(map(_filled, value)) if isinstance(value, list) else value
