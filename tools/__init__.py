"""What the model may do. A tool is one typed function under `@tool`."""

from tools.registry import Caller, Key, Preview, ToolError, tool

__all__ = ["Caller", "Key", "Preview", "ToolError", "tool"]
