// Orders twice, on the official Go SDK, whose releases before and after 2026-07-28 share this API.
// Arguments: a URL, or the command of a stdio server.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func elicit(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"name": "Ada"}}, nil
}

func main() {
	ctx, target := context.Background(), os.Args[1:]
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: target[0]}
	if !strings.HasPrefix(target[0], "http") {
		transport = &mcp.CommandTransport{Command: exec.Command(target[0], target[1:]...)}
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "go", Version: "1.0.0"}, &mcp.ClientOptions{ElicitationHandler: elicit})
	session := must(client.Connect(ctx, transport, nil))
	defer session.Close()

	must(session.ListTools(ctx, nil))
	for _, text := range []string{"tea", "café"} {
		result := must(session.CallTool(ctx, &mcp.CallToolParams{Name: "order", Arguments: map[string]any{"text": text}}))
		fmt.Println(result.Content[0].(*mcp.TextContent).Text)
	}
}
