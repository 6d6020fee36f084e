// A stdio server that builds on any release of mcp-go.
package main

import (
	"log"

	"github.com/mark3labs/mcp-go/server"
)

func main() {
	if err := server.ServeStdio(server.NewMCPServer("mcp-go-plain", "1.0.0")); err != nil {
		log.Fatal(err)
	}
}
