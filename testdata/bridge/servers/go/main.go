// A server with state on the official Go SDK from before 2026-07-28. Usage: program [http PORT]
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type object = map[string]any

type item struct {
	Text string `json:"text"`
}

func say(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func build(*http.Request) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "legacy", Version: "1.0.0"}, nil)
	var orders atomic.Int64
	mcp.AddTool(server, &mcp.Tool{Name: "order"}, func(ctx context.Context, request *mcp.CallToolRequest, wanted item) (*mcp.CallToolResult, any, error) {
		number := orders.Add(1)
		form := object{"type": "object", "properties": object{"name": object{"type": "string"}}}
		answer, err := request.Session.Elicit(ctx, &mcp.ElicitParams{Message: "who for " + wanted.Text, RequestedSchema: form})
		if err != nil {
			return nil, nil, err
		}
		return say(fmt.Sprintf("%d: %s for %v", number, wanted.Text, answer.Content["name"])), nil, nil
	})
	mcp.AddTool(server, &mcp.Tool{Name: "work"}, func(ctx context.Context, request *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		if token := request.Params.GetProgressToken(); token != nil {
			return say("done"), nil, request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: 1})
		}
		return say("done"), nil, nil
	})
	return server
}

func main() {
	if len(os.Args) > 2 {
		log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[2], mcp.NewStreamableHTTPHandler(build, nil)))
	}
	if err := build(nil).Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
