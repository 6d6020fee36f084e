package main

import (
	"net/http"

	"github.com/mark3labs/mcp-go/server"
)

// newSSEAndHTTPServer serves HTTP+SSE, and at the path of its stream protocol
// revision 2026-07-28, which that transport cannot carry.
func newSSEAndHTTPServer(s *server.MCPServer, opts ...server.SSEOption) *server.SSEServer {
	httpServer := &http.Server{}
	stream := server.NewSSEServer(s, append(opts, server.WithHTTPServer(httpServer))...)
	streamable := server.NewStreamableHTTPServer(s)
	httpServer.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Revisions are dates, so they compare as text.
		if r.URL.Path == stream.CompleteSsePath() && r.Header.Get("Mcp-Protocol-Version") >= "2026-07-28" {
			streamable.ServeHTTP(w, r)
			return
		}
		stream.ServeHTTP(w, r)
	})
	return stream
}
