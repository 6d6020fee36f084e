// Command depot serves over HTTP when PORT is set, and over stdio otherwise.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"sync/atomic"

	"example.com/depot/confirm"
	"example.com/depot/internal/mcpcompat"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type order struct {
	Name string `json:"name"`
}

var drafts, greetings atomic.Int32

func text(parts ...any) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprintln(parts...)}}}
}

func ship(ctx context.Context, req *mcp.CallToolRequest, in order) (*mcp.CallToolResult, any, error) {
	answer, question, err := mcpcompat.Ask(ctx, req, &mcp.ElicitParams{
		Message:         fmt.Sprintf("Ship %s?", in.Name),
		RequestedSchema: confirm.Form,
	})
	if question != nil {
		return question, nil, nil
	}
	if err != nil {
		return text("unasked"), nil, nil
	}
	return text(answer.Action, answer.Content["stage"]), nil, nil
}

func purge(ctx context.Context, req *mcp.CallToolRequest, in order) (*mcp.CallToolResult, any, error) {
	draft := drafts.Add(1)
	first := confirm.Ask(ctx, req.Session, "Purge "+in.Name+"?")
	return text(draft, in.Name, first, confirm.Ask(ctx, req.Session, "Really?")), nil, nil
}

func counts(_ context.Context, req *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	if req.Extra != nil {
		log.Print(req.Extra.Header.Get("User-Agent"))
	}
	return text(drafts.Load(), greetings.Load()), nil, nil
}

func main() {
	server := mcpcompat.WithQuestions(mcpcompat.NewServer(&mcp.Implementation{Name: "depot", Version: "1.0.0"}, &mcp.ServerOptions{
		Instructions:       "Ask first.",
		InitializedHandler: func(context.Context, *mcp.InitializedRequest) { greetings.Add(1) },
		CompletionHandler: orNoCompletions(func(context.Context, *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
			return nil, nil
		}),
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) {
			c.CacheScope = "private"
		},
	}))
	mcp.AddTool(server, &mcp.Tool{Name: "ship"}, ship)
	mcp.AddTool(server, &mcp.Tool{Name: "purge"}, purge)
	mcp.AddTool(server, &mcp.Tool{Name: "counts"}, counts)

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
