// Command gate serves HTTP+SSE to those who have the key.
package main

import (
	"context"
	"log"
	"net/http"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func requireKey(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer ann" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func visit(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "welcome"}}}, nil, nil
}

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "gate", Version: "1.0.0"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "visit"}, visit)
	handler := newSSEAndHTTP(func(*http.Request) *mcp.Server { return server }, nil)
	http.Handle("/sse", requireKey(handler))
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil))
}
