"""The SDK's server, with small definitions, which are sent in every request, and clear errors."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool

from hitherto import log
from hitherto.errors import HithertoError
from hitherto.quoting import without_host_tags

_SPELLINGS = {"tags": "tag"}
P = ParamSpec("P")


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
        """Refuse a misspelt argument, which the SDK would ignore without a word."""
        arguments = {_SPELLINGS.get(key, key): value for key, value in arguments.items()}
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := sorted(arguments.keys() - known)):
                raise ToolError(f"{name} has no {unknown[0]!r}. It takes: {', '.join(known)}.")
        return await super().call_tool(name, arguments, *rest, **more)


def with_clear_errors(tool: Callable[P, str]) -> Callable[P, str]:
    """Turn a tool's errors into the SDK's own, since it hides the message of any other."""

    @functools.wraps(tool)
    def guarded(*arguments: P.args, **options: P.kwargs) -> str:
        try:
            return tool(*arguments, **options)
        except (HithertoError, OSError) as error:
            raise ToolError(without_host_tags(str(error))) from None
        except Exception as error:
            log.error(f"the tool {tool.__name__} failed", error)
            raise ToolError(f"This is a bug in Hitherto. It is logged in {log.path()}.") from None

    return guarded


def _lean(field: dict[str, Any]) -> dict[str, Any]:
    """A field's schema without its title, an empty default or the choice of null."""
    field = field.get("anyOf", [{}])[0] | field
    return {k: v for k, v in field.items() if k not in ("title", "anyOf") and (v or k != "default")}
