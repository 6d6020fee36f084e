package main

import "github.com/modelcontextprotocol/go-sdk/mcp"

type site struct {
	handler *mcp.StreamableHTTPHandler
}
