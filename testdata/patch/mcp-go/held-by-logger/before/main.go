package main

import (
	"github.com/mark3labs/mcp-go/server"
	"github.com/mark3labs/mcp-go/util"
)

func main() {
	s := server.NewMCPServer("mill", "1.0.0")
	_ = server.NewStreamableHTTPServer(s, server.WithLogger(util.DefaultLogger())).Start("127.0.0.1:8080")
}
