// Command orchard serves over HTTP when PORT is set, and over stdio otherwise.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"

	"example.com/orchard/internal/mcpcompat"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type row struct {
	Trees int `json:"trees" jsonschema:"trees in the row"`
}

func text(s string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: s}}}
}

func harvest(_ context.Context, req *mcp.CallToolRequest, in row) (*mcp.CallToolResult, any, error) {
	log.Printf("harvest for session %q", req.Session.ID())
	if in.Trees < 0 {
		return nil, nil, errors.New("no such row")
	}
	return text(fmt.Sprint(in.Trees*40, " kg")), nil, nil
}

func plot(ctx context.Context, req *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	roots, err := mcpcompat.ListRoots(ctx, req.Session, nil)
	if err != nil {
		return nil, nil, err
	}
	return text(roots.Roots[0].URI), nil, nil
}

func cors(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Headers", "Content-Type, Mcp-Session-Id, Mcp-Protocol-Version, Mcp-Method, Mcp-Name")
		if r.Header.Get("Authorization") != "Bearer picker" {
			http.Error(w, "who is there?", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func main() {
	server := mcpcompat.WithQuestions(mcp.NewServer(&mcp.Implementation{Name: "orchard", Version: "1.0.0"},
		&mcp.ServerOptions{Instructions: "Weigh before you pick."}))
	mcp.AddTool(server, &mcp.Tool{Name: "harvest", Description: "Estimate a row."}, harvest)
	mcp.AddTool(server, &mcp.Tool{Name: "plot", Description: "Name the first root."}, plot)

	port := os.Getenv("PORT")
	if port == "" {
		log.Fatal(server.Run(context.Background(), &mcp.StdioTransport{}))
	}
	handler := newMCPHandler(func(*http.Request) *mcp.Server {
		return server
	}, &mcp.StreamableHTTPOptions{JSONResponse: false})
	log.Fatal(http.ListenAndServe("127.0.0.1:"+port, cors(handler)))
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
