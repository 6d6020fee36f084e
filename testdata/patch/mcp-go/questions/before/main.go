// Command depot serves over HTTP when PORT is set, and over stdio otherwise.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"sync/atomic"

	"example.com/depot/confirm"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

var drafts, greetings atomic.Int32

func text(parts ...any) *mcp.CallToolResult {
	return mcp.NewToolResultText(fmt.Sprintln(parts...))
}

func purge(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	draft, name := drafts.Add(1), request.GetString("name", "")
	first := confirm.Ask(ctx, "Purge "+name+"?")
	return text(draft, name, first, confirm.Ask(ctx, "Really?")), nil
}

func main() {
	hooks := &server.Hooks{}
	hooks.AddBeforeInitialize(func(context.Context, any, *mcp.InitializeRequest) { greetings.Add(1) })
	s := server.NewMCPServer(
		"depot",
		"1.0.0",
		server.WithHooks(hooks),
	)
	s.AddTool(mcp.NewTool("ship"), func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		params := mcp.ElicitationParams{Message: "Ship " + request.GetString("name", "") + "?", RequestedSchema: confirm.Form}
		answer, err := s.RequestElicitation(ctx, mcp.ElicitationRequest{Params: params})
		if err != nil {
			return text("unasked"), nil
		}
		content, _ := answer.Content.(map[string]any)
		return text(answer.Action, content["stage"]), nil
	})
	s.AddTool(mcp.NewTool("purge"), purge)
	s.AddTool(mcp.NewTool("counts"), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return text(drafts.Load(), greetings.Load()), nil
	})

	port := os.Getenv("PORT")
	if port == "" {
		log.Fatal(server.ServeStdio(s))
	}
	log.Fatal(server.NewStreamableHTTPServer(s).Start("127.0.0.1:" + port))
}
