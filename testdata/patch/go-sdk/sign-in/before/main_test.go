package main

import (
	"context"
	"encoding/json"
	"os"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestPrompter(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "probe"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "ask"}, func(ctx context.Context, req *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		return text((&prompter{session: req.Session}).Prompt(ctx, "Well?")), nil, nil
	})
	near, far := mcp.NewInMemoryTransports()
	if _, err := server.Connect(context.Background(), far, nil); err != nil {
		t.Fatal(err)
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "user"}, &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "decline"}, nil
		},
	})
	session, err := client.Connect(context.Background(), near, nil)
	if err != nil {
		t.Fatal(err)
	}
	result, err := session.CallTool(context.Background(), &mcp.CallToolParams{Name: "ask"})
	if err != nil || result.Content[0].(*mcp.TextContent).Text != "decline" {
		t.Fatal(result, err)
	}
}

func TestSnapshot(t *testing.T) {
	var tools []mcp.Tool
	for _, hints := range []mcp.ToolAnnotations{{}, {Title: "Ship"}, {ReadOnlyHint: true}, {IdempotentHint: true}} {
		tools = append(tools, mcp.Tool{Name: "ship", InputSchema: struct{}{}, Annotations: &hints})
	}
	got, _ := json.MarshalIndent(tools, "", "  ")
	if want, _ := os.ReadFile("testdata/tools.snap"); string(got)+"\n" != string(want) {
		t.Fatal(string(got))
	}
}
