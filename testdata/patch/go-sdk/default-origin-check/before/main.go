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
	site := site{NewStreamableHTTPHandler(g.serverFor, nil)}
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), site.handler))
}
