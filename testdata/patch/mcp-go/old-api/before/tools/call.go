package tools

import "github.com/mark3labs/mcp-go/mcp"

type Call struct{ mcp.CallToolRequest }

func Wrap(request mcp.CallToolRequest) *Call { return &Call{request} }
