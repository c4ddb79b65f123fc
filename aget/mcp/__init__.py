"""`aget mcp`: aget's tools for an agent, over the Model Context Protocol."""
