"""The MCP server, through which a running agent pulls its review."""
