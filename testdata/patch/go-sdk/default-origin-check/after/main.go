package main

import (
	"log"
	"net/http"
	"os"

	. "github.com/modelcontextprotocol/go-sdk/mcp"
)

type gate struct{ server *Server }

func (g gate) serverFor(*http.Request) *Server { return g.server }

func main() {
	g := gate{NewServer(&Implementation{Name: "lock", Version: "1.0.0"}, nil)}
	site := site{http.NewCrossOriginProtection().Handler(newMCPHandler(g.serverFor, nil))}
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), site.handler))
}

// newMCPHandler serves protocol revision 2026-07-28, which has no sessions, from
// a stateless handler. Clients on earlier revisions keep their sessions.
func newMCPHandler(getServer func(*http.Request) *Server, opts *StreamableHTTPOptions) http.Handler {
	var statelessOpts StreamableHTTPOptions
	if opts != nil {
		statelessOpts = *opts
	}
	statelessOpts.Stateless = true

	sessions := NewStreamableHTTPHandler(getServer, opts)
	stateless := NewStreamableHTTPHandler(getServer, &statelessOpts)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Revisions are dates, so they compare as text.
		if r.Header.Get("Mcp-Protocol-Version") >= "2026-07-28" {
			stateless.ServeHTTP(w, r)
			return
		}
		sessions.ServeHTTP(w, r)
	})
}
