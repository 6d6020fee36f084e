// Command depot has its user sign in before a tool runs. It serves over HTTP when PORT is set.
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

type order struct {
	Name string `json:"name"`
}

type prompter struct {
	session *mcp.ServerSession
}

func (p *prompter) Prompt(ctx context.Context, message string) string {
	answer, err := p.session.Elicit(ctx, &mcp.ElicitParams{Message: message})
	if err != nil {
		return "unasked"
	}
	return answer.Action
}

var attempts atomic.Int32

// signIn asks from a goroutine, under a context of its own.
func signIn(user interface {
	Prompt(context.Context, string) string
}, message string) string {
	done := make(chan string)
	go func() { done <- user.Prompt(context.Background(), message) }()
	return fmt.Sprint(attempts.Add(1), " ", <-done)
}

func text(said string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: said}}}
}

func requireUser(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		call, ok := request.(*mcp.CallToolRequest)
		if !ok || call.Params.Name != "ship" {
			return next(ctx, method, request)
		}
		return text(signIn(&prompter{session: call.Session}, string(call.Params.Arguments))), nil
	}
}

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "depot", Version: "1.0.0"}, nil)
	server.AddReceivingMiddleware(requireUser)
	var rehang mcp.ToolHandlerFor[order, any]
	rehang = func(context.Context, *mcp.CallToolRequest, order) (*mcp.CallToolResult, any, error) {
		mcp.AddTool(server, &mcp.Tool{Name: "ship"}, rehang)
		return text("rehung"), nil, nil
	}
	mcp.AddTool(server, &mcp.Tool{Name: "rehang"}, rehang)

	port := os.Getenv("PORT")
	if port == "" {
		log.Fatal(server.Run(context.Background(), &mcp.StdioTransport{}))
	}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	log.Fatal(http.ListenAndServe("127.0.0.1:"+port, handler))
}
