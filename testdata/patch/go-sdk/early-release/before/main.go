package main

import (
	"context"
	"log"
	"net/http"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "loom", Version: "1.0.0"}, nil)
	http.Handle("/sse", mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return server }))
	transport := mcp.NewLoggingTransport(mcp.NewStdioTransport(), os.Stderr)
	if err := server.Run(context.Background(), transport); err != nil {
		log.Fatal(err)
	}
}
