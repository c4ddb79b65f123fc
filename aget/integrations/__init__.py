"""aget for agents: the MCP server, and the installer of skills."""
