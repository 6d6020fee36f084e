package core

import "github.com/modelcontextprotocol/go-sdk/mcp"

func New() *mcp.Server { return mcp.NewServer(&mcp.Implementation{Name: "core"}, nil) }
