"""What a tool is, how one is called, and the MCP server over any set of them."""

from mcp_server.registry.arguments import Arguments, Cursor
from mcp_server.registry.outcome import Outcome
from mcp_server.registry.registry import Registry
from mcp_server.registry.tool import Tool, tool

__all__ = ["Arguments", "Cursor", "Outcome", "Registry", "Tool", "tool"]
