// Command ferry serves over HTTP when PORT is set, and over stdio otherwise.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

var browserHeaders = []string{
	"Content-Type",
	server.HeaderKeySessionID, // for old clients
	"Mcp-Protocol-Version",
	"Mcp-Method",
	"Mcp-Name",
}

type crossing struct {
	Cars int `json:"cars" jsonschema:"required,description=Cars to carry,minimum=1"`
}

func fare(ctx context.Context, _ mcp.CallToolRequest, in crossing) (*mcp.CallToolResult, error) {
	id := server.ClientSessionFromContext(ctx).SessionID()
	log.Println("fare for", id)
	if in.Cars > 40 {
		return nil, fmt.Errorf("no room for %d cars", in.Cars)
	}
	return mcp.NewToolResultText(fmt.Sprint(in.Cars*12, " euros")), nil
}

func main() {
	s := server.NewMCPServer("ferry", "1.0.0", server.WithInstructions("Book early."))
	s.AddTool(mcp.NewTool("fare", withInputSchema[crossing]()), mcp.NewTypedToolHandler(fare))

	port := os.Getenv("PORT")
	if port == "" {
		log.Fatal(server.ServeStdio(s))
	}
	handler := server.NewStreamableHTTPServer(s)
	log.Fatal(http.ListenAndServe("127.0.0.1:"+port, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Headers", strings.Join(browserHeaders, ","))
		handler.ServeHTTP(w, r)
	})))
}
