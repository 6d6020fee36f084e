// Command depot has its user sign in before a tool runs. It serves over HTTP when PORT is set.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"sync/atomic"

	"example.com/depot/internal/mcpcompat"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type order struct {
	Name string `json:"name"`
}

type prompter struct {
	session *mcp.ServerSession

	call mcpcompat.Call
}

func (p *prompter) Prompt(ctx context.Context, message string) string {
	answer, err := mcpcompat.Elicit(p.call.Within(ctx), p.session, &mcp.ElicitParams{Message: message})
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
		return text(signIn(&prompter{session: call.Session, call: mcpcompat.CallOf(ctx)}, string(call.Params.Arguments))), nil
	}
}

func main() {
	server := mcpcompat.WithQuestions(mcp.NewServer(&mcp.Implementation{Name: "depot", Version: "1.0.0"}, nil))
	server.AddReceivingMiddleware(requireUser)
	server.AddReceivingMiddleware(mcpcompat.Questions)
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
	handler := newMCPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	log.Fatal(http.ListenAndServe("127.0.0.1:"+port, handler))
}

// newMCPHandler serves protocol revision 2026-07-28, which has no sessions, from
// a stateless handler. Clients on earlier revisions keep their sessions.
func newMCPHandler(getServer func(*http.Request) *mcp.Server, opts *mcp.StreamableHTTPOptions) http.Handler {
	var statelessOpts mcp.StreamableHTTPOptions
	if opts != nil {
		statelessOpts = *opts
	}
	statelessOpts.Stateless = true

	sessions := mcp.NewStreamableHTTPHandler(getServer, opts)
	stateless := mcp.NewStreamableHTTPHandler(getServer, &statelessOpts)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Revisions are dates, so they compare as text.
		if r.Header.Get("Mcp-Protocol-Version") >= "2026-07-28" {
			stateless.ServeHTTP(w, r)
			return
		}
		sessions.ServeHTTP(w, r)
	})
}
