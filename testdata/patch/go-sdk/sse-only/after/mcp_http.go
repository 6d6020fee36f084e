package main

import (
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// newSSEAndHTTP serves HTTP+SSE, and at the same path protocol revision
// 2026-07-28, which that transport cannot carry.
func newSSEAndHTTP(getServer func(*http.Request) *mcp.Server, opts *mcp.SSEOptions) http.Handler {
	httpOpts := &mcp.StreamableHTTPOptions{Stateless: true}
	if opts != nil {
		httpOpts.DisableLocalhostProtection = opts.DisableLocalhostProtection
		httpOpts.MaxRequestBodyBytes = opts.MaxRequestBodyBytes
	}
	stream := mcp.NewSSEHandler(getServer, opts)
	stateless := mcp.NewStreamableHTTPHandler(getServer, httpOpts)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Revisions are dates, so they compare as text.
		if r.Header.Get("Mcp-Protocol-Version") >= "2026-07-28" {
			stateless.ServeHTTP(w, r)
			return
		}
		stream.ServeHTTP(w, r)
	})
}
