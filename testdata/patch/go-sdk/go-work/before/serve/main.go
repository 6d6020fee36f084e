package main

import (
	"net/http"

	"example.com/core"
	"example.com/serve/mcp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	get := func(*http.Request) *sdk.Server { return core.New() }
	http.Handle("/mcp", sdk.NewStreamableHTTPHandler(get, nil))
	http.Handle("/quick", sdk.NewStreamableHTTPHandler(get, &sdk.StreamableHTTPOptions{Stateless: true}))
	http.Handle("/panel", mcp.NewStreamableHTTPHandler(get, nil))
}
