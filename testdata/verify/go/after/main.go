package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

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

func has(fault string) bool {
	return slices.Contains(strings.Split(os.Getenv("FAULTS"), ","), fault)
}

func build() *mcp.Server {
	options := &mcp.ServerOptions{Instructions: "Ask for a city."}
	if has("instructions") {
		options = nil
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "weather"}, options)
	add(server, "forecast", func(in place) (string, error) {
		switch {
		case in.City != "Atlantis":
			return "Sunny in " + in.City, nil
		case has("error-text"):
			return "", errors.New("internal error")
		}
		return "", errors.New("no such city")
	})
	add(server, "remember", func(note) (string, error) { return "Noted", nil })
	add(server, "convert", func(in temperature) (string, error) { return fmt.Sprint(in.Degrees + 273), nil })
	add(server, "count", func(struct{}) (string, error) { return fmt.Sprint(calls.Add(1)), nil })
	add(server, "ticket", func(struct{}) (string, error) { return `{"id":"` + rand.Text() + `","queue":"north"}`, nil })
	plant(server)
	return server
}

// plant replaces tools by faulty ones.
func plant(server *mcp.Server) {
	if has("schema") {
		add(server, "convert", func(struct{}) (string, error) { return "", nil })
	}
	if has("validation") {
		schema := map[string]any{
			"type":                 "object",
			"properties":           map[string]any{"note": map[string]any{"type": "string"}},
			"required":             []string{"note"},
			"additionalProperties": false,
		}
		server.AddTool(&mcp.Tool{Name: "remember", InputSchema: schema}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Noted"}}}, nil
		})
	}
	if has("shared") {
		add(server, "count", func(struct{}) (string, error) {
			next := calls.Load() + 1
			time.Sleep(100 * time.Millisecond)
			calls.Store(next)
			return fmt.Sprint(next), nil
		})
	}
}

func route(server *mcp.Server) http.Handler {
	get := func(*http.Request) *mcp.Server { return server }
	sessions := guard(mcp.NewStreamableHTTPHandler(get, nil))
	var stateless http.Handler = mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: true})
	if !has("origin") {
		stateless = guard(stateless)
	}
	var hasMetNewClient atomic.Bool
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Mcp-Protocol-Version") >= "2026-07-28":
			hasMetNewClient.Store(true)
			stateless.ServeHTTP(w, r)
		case has("old-clients") || has("fallback") && hasMetNewClient.Load():
			http.Error(w, "upgrade", http.StatusBadRequest)
		default:
			sessions.ServeHTTP(w, r)
		}
	})
}

func main() {
	server := build()
	if port := os.Getenv("PORT"); port != "" {
		log.Fatal(http.ListenAndServe("127.0.0.1:"+port, route(server)))
	}
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
