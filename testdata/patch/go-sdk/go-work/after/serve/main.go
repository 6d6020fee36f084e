package main

import (
	"net/http"

	"example.com/core"
	"example.com/serve/mcp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	get := func(*http.Request) *sdk.Server { return core.New() }
	http.Handle("/mcp", newMCPHandler(get, nil))
	http.Handle("/quick", sdk.NewStreamableHTTPHandler(get, &sdk.StreamableHTTPOptions{Stateless: true}))
	http.Handle("/panel", mcp.NewStreamableHTTPHandler(get, nil))
}

// newMCPHandler serves protocol revision 2026-07-28, which has no sessions, from
// a stateless handler. Clients on earlier revisions keep their sessions.
func newMCPHandler(getServer func(*http.Request) *sdk.Server, opts *sdk.StreamableHTTPOptions) http.Handler {
	var statelessOpts sdk.StreamableHTTPOptions
	if opts != nil {
		statelessOpts = *opts
	}
	statelessOpts.Stateless = true

	sessions := sdk.NewStreamableHTTPHandler(getServer, opts)
	stateless := sdk.NewStreamableHTTPHandler(getServer, &statelessOpts)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Revisions are dates, so they compare as text.
		if r.Header.Get("Mcp-Protocol-Version") >= "2026-07-28" {
			stateless.ServeHTTP(w, r)
			return
		}
		sessions.ServeHTTP(w, r)
	})
}
