// Command gate serves HTTP+SSE.
package main

import (
	"context"
	"log"
	"os"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func main() {
	s := server.NewMCPServer("gate", "1.0.0")
	s.AddTool(mcp.NewTool("visit"), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText("welcome"), nil
	})
	stream := server.NewSSEServer(s, server.WithMessageEndpoint("/say"))
	log.Fatal(stream.Start("127.0.0.1:" + os.Getenv("PORT")))
}
