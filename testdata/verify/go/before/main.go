package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type place struct {
	City string `json:"city"`
}

type note struct {
	Note string `json:"note"`
}

type temperature struct {
	Degrees float64 `json:"degrees"`
}

var calls atomic.Int64

func add[In any](server *mcp.Server, name string, answer func(In) (string, error)) {
	mcp.AddTool(server, &mcp.Tool{Name: name}, func(_ context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		text, err := answer(in)
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
	})
}

func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Origin") != "" {
			http.Error(w, "forbidden", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "weather"}, &mcp.ServerOptions{Instructions: "Ask for a city."})
	add(server, "forecast", func(in place) (string, error) {
		if in.City == "Atlantis" {
			return "", errors.New("no such city")
		}
		return "Sunny in " + in.City, nil
	})
	add(server, "remember", func(note) (string, error) { return "Noted", nil })
	add(server, "convert", func(in temperature) (string, error) { return fmt.Sprint(in.Degrees + 273), nil })
	add(server, "count", func(struct{}) (string, error) { return fmt.Sprint(calls.Add(1)), nil })
	add(server, "ticket", func(struct{}) (string, error) { return `{"id":"` + rand.Text() + `","queue":"north"}`, nil })

	if port := os.Getenv("PORT"); port != "" {
		handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
		log.Fatal(http.ListenAndServe("127.0.0.1:"+port, guard(handler)))
	}
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
