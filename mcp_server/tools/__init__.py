"""The tools, a module for each toolset. A module is imported only if its set is on."""

from collections.abc import Iterable
from importlib import import_module

from mcp_server.registry import Tool
from mcp_server.settings import Toolset


def tools_of(toolsets: Iterable[Toolset]) -> list[Tool]:
    modules = (import_module(f"{__name__}.{toolset}") for toolset in dict.fromkeys(toolsets))
    return [tool for module in modules for tool in module.TOOLS]
