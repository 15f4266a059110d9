"""What coding agents use: the MCP tools and the hooks."""
